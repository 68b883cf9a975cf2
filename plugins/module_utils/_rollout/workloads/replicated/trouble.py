"""Why a workload has not got its pods, and whether that is final. Pure: the caller tells the time."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from ...._kube.status import condition, holds
from ...._pods import diagnosis
from ...._pods.diagnosis import History
from ...._pods.pod import Event, Pod
from .snapshot import Snapshot


class Trouble(NamedTuple):
    cause: str
    pod: Pod | None = None


@dataclass
class Troubles:
    """What was seen of one workload while we watched."""

    max_failures: int
    histories: dict[str, History] = field(default_factory=dict)
    awaiting_nodes: set[str] = field(default_factory=set)  # pods for which an autoscaler is adding a node
    _refusal: str = ""  # why the controller could not make a pod
    _refused_since: float | None = None
    _pods: frozenset[str] | None = None

    def excuse_earlier(self, snapshot: Snapshot) -> None:
        """All that has gone wrong until now."""
        self._refused_since = None
        for pod in snapshot.pods:
            self.histories[pod.uid] = History(pod.crashes, last_warning=self.history(pod.uid).last_warning)

    def see(self, snapshot: Snapshot, now: float) -> None:
        for pod in snapshot.current_pods:
            self.history(pod.uid).see(pod, now)
        if (pods := frozenset(pod.uid for pod in snapshot.pods)) != self._pods:
            self._refused_since, self._refusal = None, "" if self._pods is not None else self._refusal
            self._pods = pods
        if holds(snapshot.live, "ReplicaFailure"):
            self._refuse(condition(snapshot.live, "ReplicaFailure").get("message", ""), now)

    def hear(self, event: Event, now: float) -> None:
        if event.reason == "FailedCreate":
            self._refuse(event.message, now)
        else:
            self.history(event.subject).hear(event, now)

    def recall(self, event: Event) -> None:
        """An event of before the watch explains, and proves nothing."""
        if event.reason == "FailedCreate":
            self._refusal = event.message
        else:
            self.history(event.subject).last_warning = f"{event.reason}: {event.message}"

    def final(self, snapshot: Snapshot, now: float, *, staged: bool) -> Trouble | None:
        kind = snapshot.kind
        if failure := kind.failure(snapshot, staged=staged):
            pod = last_failed(snapshot)
            return Trouble(f"{failure}: pod {pod.name} {diagnosis.describe(pod)}" if pod else failure, pod)
        for pod in snapshot.current_pods:
            if self._is_judged(snapshot, pod):
                # How often a Job's pods may fail is the Job's own business.
                judged = pod._replace(crash=None) if kind.runs_to_end else pod
                if cause := diagnosis.verdict(judged, self.history(pod.uid), now, self.max_failures):
                    return Trouble(f"pod {pod.name} {cause}", pod)
        is_due = self._refused_since is not None and now >= self._refused_since + diagnosis.PATIENCE_SECONDS
        if is_due and not snapshot.stopping and len(snapshot.current_pods) < kind.wanted(snapshot):
            return self._refused()
        return None

    def of_images(self, snapshot: Snapshot, now: float) -> Trouble | None:
        """What no other workload's start would mend."""
        for pod in filter(diagnosis.lacks_image, snapshot.current_pods):
            if cause := diagnosis.verdict(pod._replace(crash=None), self.history(pod.uid), now, self.max_failures):
                return Trouble(f"pod {pod.name} {cause}", pod)
        return None

    def present(self, snapshot: Snapshot) -> Trouble | None:
        """The best account of what it is waiting for."""
        unready = [pod for pod in [*snapshot.current_pods, *snapshot.old_pods] if not (pod.ready or pod.finished)]
        pod = next(filter(diagnosis.is_broken, unready), None) or last_failed(snapshot)
        if self._refusal and not pod:
            return self._refused()
        pod = pod or next(iter([*unready, *snapshot.stopping]), None)
        if pod is None:
            return None
        state = "is on a node that is not Ready" if pod.cut_off else diagnosis.describe(pod, self.history(pod.uid))
        return Trouble(f"pod {pod.name} {state}", pod)

    def _is_judged(self, snapshot: Snapshot, pod: Pod) -> bool:
        """A pod that stops may be holding the room that its successor needs."""
        is_unschedulable = pod.symptom and pod.symptom.reason == "Unschedulable"
        may_fit_soon = is_unschedulable and (snapshot.stopping or pod.uid in self.awaiting_nodes)
        return not (pod.finished or pod.stale_config or may_fit_soon)

    def history(self, uid: str) -> History:
        return self.histories.setdefault(uid, History())

    def _refuse(self, message: str, now: float) -> None:
        self._refusal, self._refused_since = message, now if self._refused_since is None else self._refused_since

    def _refused(self) -> Trouble:
        return Trouble(f"its controller cannot make a pod (FailedCreate: {self._refusal})")


def last_failed(snapshot: Snapshot) -> Pod | None:
    """Of a Job. Other kinds keep failed pods for months."""
    failed = (pod for pod in snapshot.current_pods if pod.finished == "Failed" or (pod.crash and not pod.finished))
    return max(failed, key=lambda pod: pod.created, default=None) if snapshot.kind.runs_to_end else None
