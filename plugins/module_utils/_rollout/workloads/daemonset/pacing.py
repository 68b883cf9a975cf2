"""Which pods to delete next, and when a rollout has succeeded or failed. Pure: the caller tells the time."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from enum import Enum, auto

from ...._pods.pod import Pod
from ...options import Amount, Pace
from . import batches
from .batches import BatchRules
from .node_progress import NodeProgress, NodeState
from .node_states import NodeStates
from .stalls import Stalls

STALE = (NodeState.OLD, NodeState.BROKEN)


class Request(Enum):
    """What the pacer needs done before its next step."""

    CHECK = auto()
    DRAIN = auto()
    UNCORDON = auto()


class Pacer:
    """With no `limit`, the DaemonSet's controller replaces the pods and this only watches."""

    def __init__(self, states: NodeStates, pace: Pace, limit: Amount | None, rules: BatchRules | None = None) -> None:
        self.states, self._pace, self._rules = states, pace, rules or BatchRules()
        self._limit = None if limit is None else max(1, limit.rounded_up(states.size))
        self._tolerance = pace.max_failed_nodes.rounded_down(states.size)
        unproved = [name for name, progress in states.by_node.items() if progress.unproved]
        # Soaked first, so that a rerun does not add a canary to one that is about to fail.
        is_gradual = pace.in_batches or self._rules.done or self._rules.is_checked
        self._soaks_first = bool(unproved and (is_gradual or not states.count(*STALE)))
        self._done_before = self._batches_of(len(unproved)) if self._soaks_first else 0
        sizes = pace.batches[self._done_before :] or pace.batches[-1:]
        self.batches = self._split(sizes, visited=len(unproved) if self._done_before else 0)
        self.batches = [*([unproved] if self._soaks_first else []), *self.batches] or [[]]
        self.batch = 0  # counts from 1
        self.passed = 0  # the batches that have proved a new pod, also before a pause
        self.request: Request | None = None
        self.paused = False  # it is then done too
        self.done = False
        self.failed = False
        self.cause: str | None = None  # of a failure that is no one node's
        self.awaited: set[str] = set()
        self.soak_until: float | None = None
        self._vacancies: set[str] = set()
        self._queue: deque[str] = deque()
        self._passed_canary = False
        self._reordered = False
        self._first_current: NodeProgress | None = None
        self._closing = False
        self._checked = False
        self._stalls = Stalls(states, pace.wait_timeout, only_watches=limit is None)
        self._open_batch()

    def step(self, now: float) -> list[Pod]:
        """Call it after changes, and at `wake_at`. Returns the pods to delete."""
        states = self.states
        states.tick(now)
        self.cause = self._stalls.blame_refusal(self.awaited, now) or self.cause
        if self.soak_until is None:
            self.cause = self._stalls.blame_timeout(self.awaited, self._vacancies, now) or self.cause
        to_delete: list[Pod] = []
        while not (self._has_failed() or self.done):
            to_delete += self._replace(now)
            self._update_awaited()
            if not self._is_batch_finished(now):
                break
            if self._rules.is_checked and not self._checked and self._has_new_pods():
                self.request = Request.CHECK
                break
            self._advance(now)
        return to_delete

    def resume(self, now: float) -> None:
        """Once the request has been met."""
        self._checked |= self.request is Request.CHECK
        self.request, self.states.progress_at = None, now

    def stop(self, cause: str) -> None:
        """If the request could not be met."""
        self.request, self.cause, self.failed = None, cause, True

    @property
    def number(self) -> int:
        """Of the batch in hand, counting those before a pause."""
        return self.batch + max(self._done_before - 1, 0)

    @property
    def total(self) -> int:
        return len(self.batches) + self.number - self.batch

    @property
    def nodes_in_hand(self) -> list[str]:
        """Without a batch, such as on a first install, that is all of them."""
        return self.batches[self.batch - 1] or list(self.states.by_node)

    @property
    def wake_at(self) -> float:
        return min(self.states.next_alarm, self.soak_until or self._stalls.deadline, self._stalls.next_refusal_check)

    def is_due(self, now: float) -> bool:
        """Whether the next step may end a soak or time out: both rest on the lack of news."""
        if self.soak_until is None:
            return now >= self._stalls.deadline
        return now >= self.soak_until

    @property
    def _is_canary(self) -> bool:
        return not self._passed_canary and self.batch < len(self.batches)

    def _has_failed(self) -> bool:
        tolerance = 0 if self._is_canary else self._tolerance
        self.failed = self.cause is not None or self.states.count(NodeState.FAILED) > tolerance
        return self.failed

    def _is_proved(self, now: float) -> bool:
        """By the canary or, with a single batch, by a new pod that has lasted for as long as a soak."""
        if self._passed_canary or self.states.goal.proved:
            return True
        first = self._longest_current()
        return not self._is_canary and first is not None and now >= first.finished + self._pace.soak

    def _longest_current(self) -> NodeProgress | None:
        """The node whose new pod has been available for longest."""
        first = self._first_current
        return first if first and first.state is NodeState.CURRENT else None

    def _batches_of(self, unproved: int) -> int:
        """Those that an earlier run has done. After a kill they matter only to a pause, which must not come late."""
        total = unproved + self.states.count(*STALE)
        return self._rules.done or (
            batches.begun(unproved, self._pace.batches, total) if self._rules.pause_after else 0
        )

    def _split(self, sizes: Sequence[Amount], visited: int = 0) -> list[list[str]]:
        members, key = self.states.members, self._pace.topology_key
        zones = {
            name: progress.node.labels.get(key, "")
            for name, progress in self.states.by_node.items()
            if key and progress.node
        }
        return batches.split(
            members[NodeState.BROKEN], members[NodeState.OLD], sizes, zones, self._rules.canary_nodes, visited
        )

    def _open_batch(self) -> None:
        names = self.batches[self.batch]
        self.batch += 1
        self._queue = deque(names if self._limit else ())
        self._closing = self._checked = False
        for name in names:
            self._await(name)

    def _advance(self, now: float) -> None:
        self.soak_until, self.states.soaking, self.states.progress_at = None, False, now
        is_earlier = self._soaks_first and self.batch == 1
        if not self.states.members[NodeState.CURRENT].isdisjoint(self.batches[self.batch - 1]):
            self.passed += max(self._done_before, 1) if is_earlier else 1
        if not (self._passed_canary or (is_earlier and not self._rules.done)):
            self._judge_canary()
        if self.batch == len(self.batches):
            self.batches += self._split(self._pace.batches)  # nodes that came back or joined with an old pod
        if self.batch < len(self.batches) and self._rules.pause_after and self.passed >= self._rules.pause_after:
            self.paused = self.done = True
        elif self.batch < len(self.batches):
            self._open_batch()
        elif self._proved_nothing():
            self.cause = "every node that was to prove the new pod has left or is not Ready"
        else:
            self.done = True

    def _judge_canary(self) -> None:
        """If its nodes have all left or died, others take their place."""
        sizes, current = self._pace.batches, self.states.members[NodeState.CURRENT]
        self._passed_canary = not current.isdisjoint(self.batches[self.batch - 1])
        if not self._passed_canary:
            self.batches[self.batch :] = self._split(sizes)
        elif self._reordered:
            self.batches[self.batch :] = self._split(sizes[1:] or sizes)

    def _proved_nothing(self) -> bool:
        """Once the hold is gone, the controller would give the template to the nodes that come back."""
        states = self.states
        waiting = any(states.stale_pods(states.by_node[name]) for name in states.members[NodeState.DOWN])
        return waiting and any(self.batches) and not (states.goal.proved or states.count(NodeState.CURRENT))

    def _replace(self, now: float) -> list[Pod]:
        to_delete: list[Pod] = []
        while self._queue and self._limit and (name := self._next_node(self._limit, now)):
            if self.states.by_node[name].state in STALE:
                to_delete += self.states.evict(name, now)
        return to_delete

    def _next_node(self, limit: int, now: float) -> str | None:
        states, head = self.states, self._queue[0]
        state, broken, free = states.by_node[head].state, states.members[NodeState.BROKEN], limit - states.under_way
        if head in self._rules.canary_nodes:  # no other node may take its place
            broken = broken & self._rules.canary_nodes
        # An unready pod has little to lose, but it may recover, and a bad successor would not.
        if state is NodeState.BROKEN and (free > 0 or self._is_proved(now)):
            return self._queue.popleft()
        if state not in STALE or (state is NodeState.OLD and free > len(broken)):
            return self._queue.popleft()
        if free <= 0 or not broken:
            return None
        # A pod that broke meanwhile would hold its share of the limit for ever.
        name = min(broken)
        if self._is_canary and name not in self.awaited:  # it takes a place in the canary, which does not grow
            batch = self.batches[self.batch - 1]
            batch[batch.index(head)], self._reordered = name, True
            self.awaited.discard(self._queue.popleft())
        self.awaited.add(name)
        return name

    def _update_awaited(self) -> None:
        states = self.states
        if not self._closing and not self._queue and self.batch == len(self.batches):
            # The end waits for every node of now, but not for those that join later, or it might never come.
            self._closing = True
            for name in states.members[NodeState.CHANGING] | states.members[NodeState.VACANT]:
                self._await(name)
        for name in states.moved:
            progress = states.by_node[name]
            # A node that is done counts again if it loses its new pod, or stops being Ready.
            relapsed = progress.state is NodeState.CHANGING and progress.has_new_pod
            matters = (self._closing or relapsed) and (progress.visited or not progress.joined)
            if name in self.awaited or name in self._vacancies or matters:
                self._await(name)
            if progress.visited and progress.state is NodeState.CURRENT and not self._longest_current():
                self._first_current = progress
        states.moved.clear()

    def _await(self, name: str) -> None:
        state = self.states.by_node[name].state
        self.awaited.discard(name)
        self._vacancies.discard(name)
        if state is NodeState.VACANT:
            self._vacancies.add(name)
        elif state is NodeState.CHANGING or (state in STALE and (self._queue or not self._limit)):
            self.awaited.add(name)

    def _is_batch_finished(self, now: float) -> bool:
        states = self.states
        awaits_vacancy = self._vacancies or (self._closing and not states.sees_nodes)
        if self._queue or self.awaited or (awaits_vacancy and states.owed):
            self.soak_until, states.soaking, self._checked = None, False, False
            return False
        if self.soak_until is None:
            self.soak_until, states.soaking = now + (self._pace.soak if self._has_new_pods() else 0), True
        states.progress_at = now
        return now >= self.soak_until

    def _has_new_pods(self) -> bool:
        return any(self.states.by_node[name].has_new_pod for name in self.nodes_in_hand)
