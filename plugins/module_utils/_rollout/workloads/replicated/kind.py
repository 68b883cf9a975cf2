"""What a rollout asks of a kind whose own controller replaces the pods. Pure."""

from __future__ import annotations

from ...._kube.objects import Json
from ...._kube.status import is_observed
from ...._pods.pod import Pod
from ...._text import count
from ...options import Options
from ..protocol import Workload
from .snapshot import Snapshot


class Replicated(Workload):
    """The texts read on from the workload's name and a colon. `staged` means that old pods may stay."""

    runs_to_end = False
    has_replica_sets = False

    def refusal(self, live: Json, after: Json, *, staged: bool) -> str | None:
        """Why this change cannot work. Reads on from the workload's name."""
        if live["spec"]["selector"] != after["spec"].get("selector", live["spec"]["selector"]):
            return (
                "would change its selector, which Kubernetes forbids. Keep the old selector, or give it a new name: "
                "the old one is then pruned once the new one runs"
            )
        return None

    def is_staged(self, manifest: Json, options: Options) -> bool:
        return False

    def has_given_up(self, live: Json) -> bool:
        """Then only a new object runs again."""
        return False

    def is_observed(self, snapshot: Snapshot) -> bool:
        """Until then, its status describes an earlier spec."""
        return bool(snapshot.live and is_observed(snapshot.live))

    def current_pods(self, snapshot: Snapshot) -> list[Pod]:
        raise NotImplementedError

    def pods_to_replace(self, snapshot: Snapshot, *, staged: bool) -> list[Pod]:
        return [] if staged else snapshot.old_pods

    def why_stale(self, snapshot: Snapshot) -> str | None:
        """Why old pods stay, if any do."""
        return None

    def failure(self, snapshot: Snapshot, *, staged: bool) -> str | None:
        """What no wait will mend."""
        return None

    def wanted(self, snapshot: Snapshot) -> int:
        return int(snapshot.spec.get("replicas", 1))

    def available(self, snapshot: Snapshot) -> int:
        """Only the controller knows how long a pod has been ready."""
        ready = sum(pod.ready for pod in snapshot.running)
        is_timed = snapshot.spec.get("minReadySeconds")
        return min(ready, snapshot.status.get("availableReplicas", 0)) if is_timed else ready

    def unfinished(self, snapshot: Snapshot, *, staged: bool = False, tolerated: int = 0) -> str | None:
        """`tolerated` pods may be unavailable."""
        if snapshot.live is None:
            return "it does not exist"
        if not self.is_observed(snapshot):
            return "its controller has yet to see it"
        wanted, old = self.wanted(snapshot), self.pods_to_replace(snapshot, staged=staged)
        if old:
            return f"{count(len(old), 'pod')} of an old revision {'is' if len(old) == 1 else 'are'} still there"
        if (available := self.available(snapshot)) < wanted - tolerated:
            return f"{available} of {count(wanted, 'pod')} available"
        exposed = _exposed(snapshot, staged=staged)
        return f"pod {exposed[0].name} may have started with config that was then taken back" if exposed else None

    def next_to_delete(self, snapshot: Snapshot, *, staged: bool) -> Pod | None:
        """A pod that the controller will not replace. One at a time, and a ready one only if all are."""
        exposed = _exposed(snapshot, staged=staged)
        if snapshot.stopping or not exposed:
            return None
        unready = next((pod for pod in exposed if not pod.ready), None)
        is_calm = self.available(snapshot) >= self.wanted(snapshot) and not self.pods_to_replace(snapshot, staged=False)
        return unready or (exposed[0] if is_calm else None)


def _exposed(snapshot: Snapshot, *, staged: bool) -> list[Pod]:
    """The pods that must go for their config alone."""
    return [pod for pod in snapshot.current_pods if pod.stale_config and not staged]
