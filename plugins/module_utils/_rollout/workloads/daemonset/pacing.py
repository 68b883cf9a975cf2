"""Which pods to delete next, and when a rollout has succeeded or failed. Pure: the caller tells the time."""

from __future__ import annotations

from collections import deque

from ...options import Amount, Pace
from ..diagnosis import PATIENCE_SECONDS
from ..pod import Pod
from . import batches
from .node_states import Failure, Fleet, Slot, Standing

_STALE = (Standing.OLD, Standing.BROKEN)


class Pacer:
    """With no `limit`, the DaemonSet's controller replaces the pods and this only watches."""

    def __init__(self, fleet: Fleet, pace: Pace, limit: Amount | None) -> None:
        self.fleet, self._pace = fleet, pace
        self._limit = None if limit is None else max(1, limit.rounded_up(fleet.size))
        self._tolerance = pace.max_failed_nodes.rounded_down(fleet.size)
        self.batches = self._split() or [[]]
        self.batch = 0  # counts from 1
        self.done = False
        self.failed = False
        self.cause: str | None = None  # of a failure that is no one node's
        self.awaited: set[str] = set()
        self.soak_until: float | None = None
        self._vacancies: set[str] = set()
        self._queue: deque[str] = deque()
        self._closing = False
        self._excused_until = 0.0
        self._refusal_check = 0.0
        self._open_batch()

    def step(self, now: float) -> list[Pod]:
        """Call it after changes, and at `wake_at`. Returns the pods to delete."""
        fleet = self.fleet
        fleet.tick(now)
        self._blame_refusal(now)
        self._blame_stall(now)
        is_canary = self.batch == 1 and len(self.batches) > 1
        self.failed = self.cause is not None or fleet.count(Standing.FAILED) > (0 if is_canary else self._tolerance)
        doomed: list[Pod] = []
        while not (self.failed or self.done):
            doomed += self._replace(now)
            self._update_awaited()
            if not self._is_batch_finished(now):
                break
            self._advance(now)
        return doomed

    @property
    def wake_at(self) -> float:
        refusal = self._next_refusal_check() if self.fleet.refusal else float("inf")
        return min(self.fleet.next_alarm, self.soak_until or self._deadline(), refusal)

    def _split(self) -> list[list[str]]:
        members, key = self.fleet.members, self._pace.topology_key
        zones = {name: slot.node.labels.get(key, "") for name, slot in self.fleet.slots.items() if key and slot.node}
        return batches.split(members[Standing.BROKEN], members[Standing.OLD], self._pace.batches, zones)

    def _open_batch(self) -> None:
        names = self.batches[self.batch]
        self.batch += 1
        self._queue = deque(names if self._limit else ())
        self._closing = False
        for name in names:
            self._await(name)

    def _advance(self, now: float) -> None:
        self.soak_until, self.fleet.soaking, self.fleet.progress_at = None, False, now
        if self.batch == len(self.batches):
            self.batches += self._split()  # nodes that came back or joined with an old pod
        if self.batch == len(self.batches):
            self.done = True
        else:
            self._open_batch()

    def _replace(self, now: float) -> list[Pod]:
        fleet, doomed = self.fleet, list[Pod]()
        while self._queue and self._limit:
            name = self._queue[0]
            standing = fleet.slots[name].standing
            unavailable = fleet.count(Standing.BROKEN, Standing.CHANGING) + fleet.owed
            if standing is Standing.OLD and unavailable >= self._limit:
                if not fleet.members[Standing.BROKEN] or fleet.count(Standing.CHANGING) >= self._limit:
                    break
                # A pod that broke meanwhile would hold its share of the limit for ever.
                name, standing = min(fleet.members[Standing.BROKEN]), Standing.BROKEN
                self.awaited.add(name)
            else:
                self._queue.popleft()
            if standing in _STALE:
                doomed += fleet.evict(name, now)
        return doomed

    def _update_awaited(self) -> None:
        fleet = self.fleet
        if not self._closing and not self._queue and self.batch == len(self.batches):
            # The end waits for every node of now, but not for those that join later, or it might never come.
            self._closing = True
            for name in fleet.members[Standing.CHANGING] | fleet.members[Standing.VACANT]:
                self._await(name)
        for name in fleet.moved:
            slot = fleet.slots[name]
            if name in self.awaited or name in self._vacancies or (self._closing and not slot.joined):
                self._await(name)
        fleet.moved.clear()

    def _await(self, name: str) -> None:
        standing = self.fleet.slots[name].standing
        self.awaited.discard(name)
        self._vacancies.discard(name)
        if standing is Standing.VACANT:
            self._vacancies.add(name)
        elif standing is Standing.CHANGING or (standing in _STALE and (self._queue or not self._limit)):
            self.awaited.add(name)

    def _is_batch_finished(self, now: float) -> bool:
        fleet = self.fleet
        awaits_vacancy = self._vacancies or (self._closing and not fleet.sees_nodes)
        if self._queue or self.awaited or (awaits_vacancy and fleet.owed):
            self.soak_until, fleet.soaking = None, False
            return False
        if self.soak_until is None:
            has_new_pods = any(fleet.slots[name].touched for name in self.batches[self.batch - 1] or fleet.slots)
            self.soak_until, fleet.soaking = now + (self._pace.soak if has_new_pods else 0), True
        fleet.progress_at = now
        return now >= self.soak_until

    def _deadline(self) -> float:
        return max(self.fleet.progress_at + self._pace.wait_timeout, self._excused_until)

    def _lagging(self) -> list[Slot]:
        fleet = self.fleet
        names = fleet.members[Standing.CHANGING] | (fleet.members[Standing.VACANT] if fleet.owed else set())
        if not self._limit:  # under surge, the new pod starts beside the old one
            names |= {name for name in self.awaited if fleet.new_pod(fleet.slots[name])}
        return [fleet.slots[name] for name in sorted(names)]

    def _blame_stall(self, now: float) -> None:
        if self.soak_until is not None or now < self._deadline():
            return
        fleet, timeout, lagging = self.fleet, self._pace.wait_timeout, self._lagging()
        allowed = [slot.grace_until + timeout for slot in lagging if slot.grace_until]
        allowed += [slot.ready_since + fleet.goal.min_ready + 1 for slot in lagging if slot.ready_since is not None]
        if allowed and now < max(allowed):
            self._excused_until = min(max(allowed), now + timeout)
            return
        late = [slot for slot in lagging if not slot.joined or now >= slot.since + timeout] or lagging
        for slot in late:
            cause, pod = fleet.trouble(slot)
            fleet.fail(slot.name, Failure(f"{cause}, and nothing has moved for {timeout:g} s (wait_timeout)", pod), now)
        fleet.progress_at = now
        if not late:
            evidence = f" ({fleet.refusal[0]})" if fleet.refusal else ""
            self.cause = f"its controller has made no pod for {timeout:g} s (wait_timeout){evidence}"

    def _next_refusal_check(self) -> float:
        return max(self._refusal_check, self.fleet.refusal[1] + PATIENCE_SECONDS if self.fleet.refusal else 0)

    def _blame_refusal(self, now: float) -> None:
        fleet = self.fleet
        if fleet.refusal is None or now < self._next_refusal_check():
            return
        self._refusal_check = now + 1
        lagging = self._lagging()
        for slot in lagging:
            if not slot.pods and now >= slot.since + PATIENCE_SECONDS:
                fleet.fail(slot.name, fleet.trouble(slot), now)
        if not lagging and (fleet.owed or (self.awaited and not self._limit)):
            self.cause = f"its pods are refused ({fleet.refusal[0]})"
