"""The pace of `drain`: one node at a time, each behind a cordon. Pure: the caller tells the time."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection

from ...._pods.pod import Pod
from ...options import Amount, Pace
from .batches import BatchRules
from .node_progress import NodeState
from .node_states import NodeStates
from .pacing import STALE, Pacer, Request

_LONGEST_SOAK = 30.0  # behind the cordon; the batch's own soak follows, under the workloads
_UNDER_WAY = (NodeState.CHANGING, NodeState.VACANT)
_RESUMED = (*_UNDER_WAY, NodeState.CURRENT)


class DrainPacer(Pacer):
    """`cordoned` are the nodes that an earlier run, or the rollout that is being undone, has not finished."""

    def __init__(self, states: NodeStates, pace: Pace, rules: BatchRules, cordoned: Collection[str]) -> None:
        self.node: str | None = None  # the one that a request is for
        self._cordoned = set(cordoned) & states.by_node.keys()
        self._uncordon_at: float | None = None
        super().__init__(states, pace, Amount(1), rules)

    def resume(self, now: float) -> None:
        if self.request is Request.UNCORDON:
            self.node = None
        super().resume(now)

    @property
    def wake_at(self) -> float:
        return min(super().wake_at, self._uncordon_at or float("inf"))

    def is_due(self, now: float) -> bool:
        return super().is_due(now) or (self._uncordon_at is not None and now >= self._uncordon_at)

    def _replace(self, now: float) -> list[Pod]:
        if self.node is None:
            self._choose_node()
        if self.node is None or self.request:
            return []
        progress = self.states.by_node[self.node]
        if progress.state in STALE:
            return self.states.evict(self.node, now)
        if progress.state in _UNDER_WAY:
            self._uncordon_at = None
            self._await(self.node)
            return []
        soak = min(self._pace.soak, _LONGEST_SOAK) if progress.state is NodeState.CURRENT else 0
        self._uncordon_at, self.states.progress_at = self._uncordon_at or now + soak, now
        if now >= self._uncordon_at:
            self._uncordon_at, self.request = None, Request.UNCORDON
        return []

    def _choose_node(self) -> None:
        by_node = self.states.by_node
        waiting = [name for name in self._queue if by_node[name].state in STALE]
        resumed = sorted(name for name in self._cordoned if by_node[name].state in _RESUMED or name in waiting)
        self.node = next(iter(resumed or waiting), None)
        self._cordoned.discard(self.node or "")
        self._queue = deque(name for name in waiting if name != self.node)
        if self.node in waiting:
            self.request = Request.DRAIN
        for name in self.awaited - {*waiting}:
            self._await(name)

    def _is_batch_finished(self, now: float) -> bool:
        if self.node is None:
            return super()._is_batch_finished(now)
        self.soak_until, self.states.soaking = None, self._uncordon_at is not None
        return False
