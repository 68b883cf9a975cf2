"""Whether a static pod has come up, from one look after another at its mirror pod and the leader's lock.

Ready is not enough for a controller manager: it starts its controllers only once it leads, and may wait 15 seconds
for that. So it counts as up when it has kept running while the lock was renewed, by itself or by another master.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ...module_utils._kube.objects import annotation, epoch

RESTARTED_AT = "upkeep.cluster/restarted-at"
CRASHES = 2  # one may be a lost lease on a busy master
RENEWALS = 3
SETTLE_SECONDS = 5


class Verdict(NamedTuple):
    state: Literal["up", "waiting", "failed"]
    detail: str


def container_status(pod: dict[str, Any] | None) -> dict[str, Any]:
    statuses: list[dict[str, Any]] = ((pod or {}).get("status") or {}).get("containerStatuses") or [{}]
    return next((one for one in statuses if "controller" in one.get("name", "")), statuses[0])


def container_is_ready(pod: dict[str, Any] | None) -> bool:
    status = container_status(pod)
    return bool(status.get("ready")) and "running" in status.get("state", {})


@dataclass
class StartUp:
    since: int  # on the master's clock: containers from before then prove nothing
    restarted: bool = True
    marker: str | None = None  # the RESTARTED_AT annotation that the new pod has
    image: str | None = None  # the new pod's image, where that tells it from the old one
    elected: bool = True
    settle_without_lock: float = 20
    _crashed: set[str] = field(default_factory=set)
    _container: str | None = None
    _running_since: float = 0
    _lock: str | None = None
    _renewals: list[float] = field(default_factory=list)

    def look(self, pod: dict[str, Any] | None, lock: str | None, now: float) -> Verdict:
        """`lock` is any text that changes when the lock is renewed, or None if there is no election."""
        if pod is None:
            return Verdict("waiting", "the kubelet shows no such pod")
        other_image = self.image is not None and pod["spec"]["containers"][0]["image"] != self.image
        if other_image or annotation(pod, RESTARTED_AT) != self.marker:
            return Verdict("waiting", "the kubelet has not replaced the old pod")
        status = container_status(pod)
        if crash := self._crash(status):
            return Verdict("failed", crash)
        running = status.get("state", {}).get("running")
        if running is None:
            state: dict[str, Any] = next(iter(status.get("state", {}).values()), {})
            return Verdict("waiting", f"it is not running ({state.get('reason', 'no status yet')})")
        if self.restarted and epoch(running.get("startedAt")) < self.since:
            return Verdict("waiting", "the old container still runs")
        if not self._settled(status.get("containerID"), lock, now):
            return Verdict("waiting", "it has started, and may yet fail")
        return Verdict("up", "it is ready") if status.get("ready") else Verdict("waiting", "it is not ready")

    def _crash(self, status: dict[str, Any]) -> str | None:
        for state in ("lastState", "state"):
            ended = status.get(state, {}).get("terminated")
            # A container that could not start has no start time.
            if ended and (epoch(ended.get("startedAt")) or epoch(ended.get("finishedAt"))) >= self.since:
                self._crashed.add(ended.get("containerID") or ended.get("finishedAt"))
                if len(self._crashed) >= CRASHES:
                    cause = ": ".join(filter(None, [ended.get("reason"), (ended.get("message") or "")[:800]]))
                    return f"it keeps crashing (exit {ended.get('exitCode')}, {cause or 'no reason given'})"
        return None

    def _settled(self, container: str | None, lock: str | None, now: float) -> bool:
        if container != self._container:
            self._container, self._running_since, self._renewals = container, now, []
        elif lock != self._lock:
            self._renewals.append(now)
        self._lock = lock
        if lock is None:
            return now - self._running_since >= self.settle_without_lock
        return len(self._renewals) >= RENEWALS and self._renewals[-1] - self._renewals[0] >= SETTLE_SECONDS
