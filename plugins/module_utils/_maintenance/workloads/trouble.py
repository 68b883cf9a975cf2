"""Why a workload lacks ready pods, in the words of the rollout's diagnosis."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ..._kube.client import Client
from ..._kube.objects import Json, Ref, resource_version
from ..._pods import diagnosis
from ..._pods.pod import Event, Pod
from ..._pods.quoted_output import event_shown, pod_shown
from ..._text import first_few
from .model import Workload

# A moved pod may crash for a while, until what it depends on has moved too.
MAX_FAILURES = 4
# A cordon or a volume that is still attached elsewhere causes these, and they pass.
_PASSING_SYMPTOMS = ("Unschedulable",)
_PASSING_EVENTS = ("FailedAttachVolume",)
_PODS_SHOWN = 2


class Trouble(NamedTuple):
    text: str
    is_final: bool = False  # waiting will not help
    crashes: bool = False  # which is why


class Troubles:
    """Remembers what it has seen of each pod. Pure: the caller brings the events and tells the time."""

    def __init__(self) -> None:
        self._histories: dict[str, diagnosis.History] = {}
        self._heard: set[tuple[str, int]] = set()

    def of(self, workload: Workload, needed: int, warnings: Sequence[Json], now: float) -> Trouble:
        unready = [pod_shown(pod, _withheld) for pod in map(Pod.of, workload.live_pods) if not pod.ready]
        failed, accounts = [], list[str]()
        for pod in unready:
            history = self._see(pod, warnings, now)
            passes = pod.symptom and pod.symptom.reason in _PASSING_SYMPTOMS
            if not passes and diagnosis.verdict(pod, history, now, MAX_FAILURES):
                failed.append(pod)
            whole = replace(history, crashes_before=0)
            account = f"pod {pod.name}{pod.node and f' on {pod.node}'} {diagnosis.describe(pod, whole)}"
            accounts.insert(0 if pod in failed else len(accounts), account)
        if len(workload.live_pods) < needed:
            accounts.append(_missing_pod(workload.ref, warnings))
        is_final = bool(failed) and max(workload.wanted, len(workload.live_pods), needed) - len(failed) < needed
        return Trouble(first_few(accounts, _PODS_SHOWN), is_final, any(pod.crashes for pod in failed))

    def _see(self, pod: Pod, warnings: Sequence[Json], now: float) -> diagnosis.History:
        history = self._histories.setdefault(pod.uid, diagnosis.History(crashes_before=pod.crashes))
        history.see(pod, now)
        for warning in warnings:
            event = Event.of(warning)
            if event.subject == pod.uid and (key := (warning["metadata"]["uid"], event.times)) not in self._heard:
                self._heard.add(key)
                if event.reason in _PASSING_EVENTS or "timed out waiting" in event.message:
                    history.last_warning = f"{event.reason}: {event.message}"
                else:
                    history.hear(event_shown(event, _withheld), now)
        return history


def warnings_reader(client: Client) -> Callable[[str | None], list[Json]]:
    """For one look at the cluster: a namespace's warnings, oldest first."""

    @cache
    def read(namespace: str | None) -> list[Json]:
        return sorted(client.list("v1", "Event", namespace, field_selector="type=Warning"), key=resource_version)

    return read


def final_ones(troubles: Mapping[Ref, Trouble]) -> list[Ref]:
    """Crashes are final only once nothing else is starting, as one workload may need another."""
    settled = all(trouble.is_final for trouble in troubles.values())
    return [ref for ref, trouble in troubles.items() if trouble.is_final and (settled or not trouble.crashes)]


def _missing_pod(ref: Ref, warnings: Iterable[Json]) -> str:
    refusals = [
        warning.get("message", "")
        for warning in warnings
        if warning.get("reason") == "FailedCreate"
        and ref.name in ((name := warning["involvedObject"].get("name", "")), name.rpartition("-")[0])
    ]
    return f"a pod cannot be made ({refusals[-1]})" if refusals else "a pod has not been made yet"


def _withheld(_text: str) -> str:
    return "[its output is left out]"
