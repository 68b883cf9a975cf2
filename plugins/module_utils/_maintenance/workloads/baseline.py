"""How ready a node's pods and their workloads were before the first attempt to drain it. Pure."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref, annotation
from .model import Workload

ANNOTATION = "upkeep.cluster/ready-before"
FORMAT = 1


class Before(NamedTuple):
    ready: int
    unprotected: bool = False  # no order of evictions could keep it up

    def needed(self, workload: Workload) -> int:
        """Its owner may have scaled it down or deleted it since."""
        return (
            0 if workload.is_gone else self.ready if workload.replicas is None else min(self.ready, workload.replicas)
        )


@dataclass
class Baseline:
    workloads: dict[Ref, Before] = field(default_factory=dict)
    own_pods: dict[str, bool] = field(default_factory=dict)  # whether each DaemonSet or static pod was ready

    @property
    def unwell(self) -> list[str]:
        return [name for name, ready in self.own_pods.items() if not ready]

    def text(self) -> str:
        workloads = [{**ref._asdict(), **before._asdict()} for ref, before in self.workloads.items()]
        return json.dumps({"version": FORMAT, "workloads": workloads, "own_pods": self.own_pods})

    @classmethod
    def parse(cls, text: str) -> Baseline:
        stored = json.loads(text)
        if stored["version"] != FORMAT:
            raise ValueError(stored["version"])
        workloads = {
            Ref(*(each[key] for key in Ref._fields)): Before(int(each["ready"]), bool(each["unprotected"]))
            for each in stored["workloads"]
        }
        return cls(workloads, dict(stored["own_pods"]))


def read_baseline(node: Json) -> Baseline | None:
    if (text := annotation(node, ANNOTATION)) is None:
        return None
    try:
        return Baseline.parse(text)
    except (ValueError, TypeError, KeyError):
        raise UpkeepError(
            f"The annotation {ANNOTATION} on Node {node['metadata']['name']} is not in format {FORMAT}. "
            "Finish that work with the release that began it, or remove the annotation."
        ) from None


def highest(baselines: Iterable[Baseline | None]) -> dict[Ref, Before]:
    """Each workload at its best."""
    best: dict[Ref, Before] = {}
    for baseline in filter(None, baselines):
        for ref, before in baseline.workloads.items():
            best[ref] = max(before, best.get(ref, before))
    return best


def renewed(now: Baseline, own: Baseline | None, others: Mapping[Ref, Before]) -> Baseline:
    """What an earlier attempt, or an earlier node's drain, has broken does not count as unwell before."""
    earlier = own or Baseline()
    workloads = dict(earlier.workloads)
    for ref, before in now.workloads.items():
        readiest = max(each.get(ref, before).ready for each in (now.workloads, earlier.workloads, others))
        # A pod that is missing now must not make a workload pass for one with a single replica.
        first = earlier.workloads.get(ref, before)
        workloads[ref] = Before(readiest, before.unprotected and (first.unprotected or first.ready <= 1))
    own_pods = {name: ready or earlier.own_pods.get(name, False) for name, ready in now.own_pods.items()}
    return Baseline(workloads, earlier.own_pods | own_pods)
