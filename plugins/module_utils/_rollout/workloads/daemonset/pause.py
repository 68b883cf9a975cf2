"""The mark of a paused rollout, and the state of its canary. Pure. docs/formats.md gives the format."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...._errors import UpkeepError
from ...._kube.objects import Json, Ref, annotation
from ...._pods import diagnosis
from ...._pods.pod import Pod
from ...._versioned import load_versioned
from .. import copies, pod_template
from ..fingerprint import digest
from . import spec as ds
from .node_progress import NodeState
from .node_states import NodeStates

VERSION = 1


def manifest_digest(desired: Json) -> str:
    """Without what a run puts into a template."""
    unmarked = pod_template.marked(copies.with_originals(desired), None, "-")
    return digest({**desired, "spec": pod_template.untriggered_template(unmarked)})


class Pause(NamedTuple):
    revision: str  # the hash of the canary's template
    batches: int
    pods: Mapping[str, tuple[str, int]]  # the node and the restarts of each of the canary's pods, by UID
    since: str = ""
    fingerprint: str | None = None  # the canary's
    manifest: str | None = None  # a digest of the template that the task declared, if it had manifests
    is_restart: bool = False

    @classmethod
    def of(cls, states: NodeStates, batches: int) -> Pause:
        pods = filter(None, (states.new_pod(states.by_node[name]) for name in states.members[NodeState.CURRENT]))
        return cls(states.goal.revision, batches, {pod.uid: (pod.node, pod.restarts) for pod in pods})

    @classmethod
    def read(cls, daemonset: Json | None) -> Pause | None:
        if (text := annotation(daemonset, ds.PAUSED)) is None:
            return None

        def build(pods: Json, **others: Any) -> Pause:
            return cls(pods={uid: (node, int(restarts)) for uid, (node, restarts) in pods.items()}, **others)

        if pause := load_versioned(text, VERSION, build):
            return pause
        raise UpkeepError(
            f"The annotation {ds.PAUSED} on {Ref.of(daemonset or {})} is not in format {VERSION}. "
            "Go on with the release of upkeep.cluster that paused it, or remove the annotation."
        )

    @property
    def text(self) -> str:
        return json.dumps({"version": VERSION, **self._asdict()}, sort_keys=True, separators=(",", ":"))

    def lost(self, canary: Iterable[Pod]) -> set[str]:
        """The nodes whose canary pod is gone."""
        return {node for node, _ in self.pods.values()} - {pod.node for pod in canary}

    def trouble(self, pod: Pod) -> str | None:
        """Why a pod of the canary is not well. One that was not well at the pause has been excused already."""
        if pod.uid not in self.pods or (pod.ready and pod.restarts <= self.pods[pod.uid][1]):
            return None
        return f"pod {pod.name} did not last through the pause: it {diagnosis.describe(pod)}"

    def result(self, canary: Iterable[Pod]) -> Json:
        return {"since": self.since, "batches": self.batches, "nodes": sorted(pod.node for pod in canary)}
