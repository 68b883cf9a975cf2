"""Which pods to delete next, and when a rollout has succeeded or failed. Pure: the caller tells the time."""

from __future__ import annotations

from collections import deque

from ...options import Amount, Pace
from ..diagnosis import PATIENCE_SECONDS
from ..pod import Pod
from . import batches
from .node_states import Failure, NodeProgress, NodeState, NodeStates

_STALE = (NodeState.OLD, NodeState.BROKEN)


class Pacer:
    """With no `limit`, the DaemonSet's controller replaces the pods and this only watches."""

    def __init__(self, states: NodeStates, pace: Pace, limit: Amount | None) -> None:
        self.states, self._pace = states, pace
        self._limit = None if limit is None else max(1, limit.rounded_up(states.size))
        self._tolerance = pace.max_failed_nodes.rounded_down(states.size)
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
        states = self.states
        states.tick(now)
        self._blame_refusal(now)
        self._blame_stall(now)
        is_canary = self.batch == 1 and len(self.batches) > 1
        self.failed = self.cause is not None or states.count(NodeState.FAILED) > (0 if is_canary else self._tolerance)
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
        refusal = self._next_refusal_check() if self.states.refusal else float("inf")
        return min(self.states.next_alarm, self.soak_until or self._deadline(), refusal)

    def _split(self) -> list[list[str]]:
        members, key = self.states.members, self._pace.topology_key
        zones = {
            name: progress.node.labels.get(key, "")
            for name, progress in self.states.by_node.items()
            if key and progress.node
        }
        return batches.split(members[NodeState.BROKEN], members[NodeState.OLD], self._pace.batches, zones)

    def _open_batch(self) -> None:
        names = self.batches[self.batch]
        self.batch += 1
        self._queue = deque(names if self._limit else ())
        self._closing = False
        for name in names:
            self._await(name)

    def _advance(self, now: float) -> None:
        self.soak_until, self.states.soaking, self.states.progress_at = None, False, now
        if self.batch == len(self.batches):
            self.batches += self._split()  # nodes that came back or joined with an old pod
        if self.batch == len(self.batches):
            self.done = True
        else:
            self._open_batch()

    def _replace(self, now: float) -> list[Pod]:
        states, doomed = self.states, list[Pod]()
        while self._queue and self._limit:
            name = self._queue[0]
            state = states.by_node[name].state
            unavailable = states.count(NodeState.BROKEN, NodeState.CHANGING) + states.owed
            if state is NodeState.OLD and unavailable >= self._limit:
                if not states.members[NodeState.BROKEN] or states.count(NodeState.CHANGING) >= self._limit:
                    break
                # A pod that broke meanwhile would hold its share of the limit for ever.
                name, state = min(states.members[NodeState.BROKEN]), NodeState.BROKEN
                self.awaited.add(name)
            else:
                self._queue.popleft()
            if state in _STALE:
                doomed += states.evict(name, now)
        return doomed

    def _update_awaited(self) -> None:
        states = self.states
        if not self._closing and not self._queue and self.batch == len(self.batches):
            # The end waits for every node of now, but not for those that join later, or it might never come.
            self._closing = True
            for name in states.members[NodeState.CHANGING] | states.members[NodeState.VACANT]:
                self._await(name)
        for name in states.moved:
            progress = states.by_node[name]
            if name in self.awaited or name in self._vacancies or (self._closing and not progress.joined):
                self._await(name)
        states.moved.clear()

    def _await(self, name: str) -> None:
        state = self.states.by_node[name].state
        self.awaited.discard(name)
        self._vacancies.discard(name)
        if state is NodeState.VACANT:
            self._vacancies.add(name)
        elif state is NodeState.CHANGING or (state in _STALE and (self._queue or not self._limit)):
            self.awaited.add(name)

    def _is_batch_finished(self, now: float) -> bool:
        states = self.states
        awaits_vacancy = self._vacancies or (self._closing and not states.sees_nodes)
        if self._queue or self.awaited or (awaits_vacancy and states.owed):
            self.soak_until, states.soaking = None, False
            return False
        if self.soak_until is None:
            has_new_pods = any(states.by_node[name].touched for name in self.batches[self.batch - 1] or states.by_node)
            self.soak_until, states.soaking = now + (self._pace.soak if has_new_pods else 0), True
        states.progress_at = now
        return now >= self.soak_until

    def _deadline(self) -> float:
        return max(self.states.progress_at + self._pace.wait_timeout, self._excused_until)

    def _lagging(self) -> list[NodeProgress]:
        states = self.states
        names = states.members[NodeState.CHANGING] | (states.members[NodeState.VACANT] if states.owed else set())
        if not self._limit:  # under surge, the new pod starts beside the old one
            names |= {name for name in self.awaited if states.new_pod(states.by_node[name])}
        return [states.by_node[name] for name in sorted(names)]

    def _blame_stall(self, now: float) -> None:
        if self.soak_until is not None or now < self._deadline():
            return
        states, timeout, lagging = self.states, self._pace.wait_timeout, self._lagging()
        allowed = [progress.grace_until + timeout for progress in lagging if progress.grace_until]
        allowed += [
            progress.ready_since + states.goal.min_ready + 1 for progress in lagging if progress.ready_since is not None
        ]
        if allowed and now < max(allowed):
            self._excused_until = min(max(allowed), now + timeout)
            return
        late = [progress for progress in lagging if not progress.joined or now >= progress.since + timeout] or lagging
        for progress in late:
            cause, pod = states.trouble(progress)
            states.fail(
                progress.name, Failure(f"{cause}, and nothing has moved for {timeout:g} s (wait_timeout)", pod), now
            )
        states.progress_at = now
        if not late:
            evidence = f" ({states.refusal[0]})" if states.refusal else ""
            self.cause = f"its controller has made no pod for {timeout:g} s (wait_timeout){evidence}"

    def _next_refusal_check(self) -> float:
        return max(self._refusal_check, self.states.refusal[1] + PATIENCE_SECONDS if self.states.refusal else 0)

    def _blame_refusal(self, now: float) -> None:
        states = self.states
        if states.refusal is None or now < self._next_refusal_check():
            return
        self._refusal_check = now + 1
        lagging = self._lagging()
        for progress in lagging:
            if not progress.pods and now >= progress.since + PATIENCE_SECONDS:
                states.fail(progress.name, states.trouble(progress), now)
        if not lagging and (states.owed or (self.awaited and not self._limit)):
            self.cause = f"its pods are refused ({states.refusal[0]})"
