"""Whether one workload is done or has failed, and which pod must go. Pure: the caller tells the time."""

from __future__ import annotations

from collections.abc import Collection

from ...._pods import diagnosis
from ...._pods.pod import Pod
from ...options import Pace
from .snapshot import Snapshot
from .trouble import Trouble, Troubles


class Progress:
    """`proved` are the pods that need no soak, by UID."""

    def __init__(self, pace: Pace, proved: Collection[str], *, staged: bool = False, tolerated: int = 0) -> None:
        self._pace, self._proved, self._staged, self._tolerated = pace, proved, staged, tolerated
        self.troubles = Troubles(pace.max_pod_failures)
        self.has_begun = self.is_done = False
        self.trouble: Trouble | None = None
        self.due_at = float("inf")  # when a soak ends, or the patience
        self._excused: frozenset[str] = frozenset()
        self._soaking: dict[str, int] | None = None  # the restarts of each pod
        self._best, self._moved_at, self._grace = float("-inf"), 0.0, 0.0

    def begin(self, snapshot: Snapshot, now: float) -> None:
        """Until now its pods may have lacked another workload, or had a cause that this run has removed."""
        self.has_begun, self._moved_at = True, now
        self._excused = frozenset(pod.uid for pod in snapshot.pods)
        self.troubles.excuse_earlier(snapshot)

    def step(self, snapshot: Snapshot, now: float) -> Pod | None:
        """Returns a pod to delete."""
        kind = snapshot.kind
        self.troubles.see(snapshot, now)
        unfinished = kind.unfinished(snapshot, staged=self._staged, tolerated=self._tolerated)
        is_excused = self._tolerated and not unfinished
        if kind.is_observed(snapshot) and not (self.trouble or is_excused):
            self.trouble = self._find_trouble(snapshot, now)
        if self.trouble or not self.has_begun:
            return None
        if not unfinished:
            self._soak(snapshot, now)
            return None
        self.is_done, self._soaking = False, None
        self._keep_time(snapshot, unfinished, now)
        if self.trouble or not kind.is_observed(snapshot):
            return None
        return self._to_retry(snapshot) or kind.next_to_delete(snapshot, staged=self._staged)

    def _find_trouble(self, snapshot: Snapshot, now: float) -> Trouble | None:
        if not self.has_begun:
            return self.troubles.of_images(snapshot, now)
        return self.troubles.final(snapshot, now, staged=self._staged) or self._broken_soak(snapshot)

    def _soak(self, snapshot: Snapshot, now: float) -> None:
        if self._soaking is None:
            new = (pod for pod in snapshot.current_pods if pod.ready and pod.uid not in self._proved)
            self._soaking = {} if snapshot.kind.runs_to_end else {pod.uid: pod.restarts for pod in new}
            self.due_at = now + self._pace.soak if self._soaking else now
        self._best, self._moved_at = float("-inf"), now
        if self.is_done or now >= self.due_at:
            self.is_done, self.due_at, self._soaking = True, float("inf"), {}

    def _broken_soak(self, snapshot: Snapshot) -> Trouble | None:
        for pod in snapshot.running:
            restarts = (self._soaking or {}).get(pod.uid)
            if restarts is not None and (pod.restarts > restarts or not (pod.ready or pod.cut_off)):
                state = diagnosis.describe(pod, self.troubles.history(pod.uid))
                return Trouble(f"pod {pod.name} did not last through the soak: it {state}", pod)
        return None

    def _keep_time(self, snapshot: Snapshot, unfinished: str, now: float) -> None:
        """Only a new best counts as progress, so that pods which come and go cannot keep the wait alive."""
        good = sum(pod.ready and not pod.stale_config for pod in snapshot.current_pods)
        surplus = max(len(snapshot.running) - snapshot.kind.wanted(snapshot), 0)
        score = good + snapshot.status.get("succeeded", 0) - len(snapshot.old_pods) - surplus
        if score > self._best:
            self._best, self._moved_at = score, now
        if any(pod.grace for pod in snapshot.stopping):
            self._grace = max(pod.grace or 0 for pod in snapshot.stopping)
        timeout = self._pace.wait_timeout
        self.due_at = self._moved_at + timeout + self._grace + (snapshot.spec.get("minReadySeconds") or 0)
        if now >= self.due_at:
            found = self.troubles.present(snapshot)
            cause = f"it made no progress for {timeout:g} s (wait_timeout): {found.cause if found else unfinished}"
            self.trouble = Trouble(cause, found.pod if found else None)

    def _to_retry(self, snapshot: Snapshot) -> Pod | None:
        """It serves nobody, and a new pod shows within seconds whether the cause is still there."""
        if self._staged or snapshot.kind.runs_to_end:
            return None
        earlier = (pod for pod in snapshot.current_pods if pod.uid in self._excused and not pod.cut_off)
        return next(filter(diagnosis.is_backing_off, earlier), None)
