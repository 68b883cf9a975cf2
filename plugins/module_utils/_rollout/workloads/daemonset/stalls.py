"""When a rollout has waited too long, and which nodes are to blame. Pure: the caller tells the time."""

from __future__ import annotations

from ...._pods.diagnosis import PATIENCE_SECONDS
from .node_progress import Failure, NodeProgress, NodeState
from .node_states import NodeStates


class Stalls:
    """Each `blame_` method fails the nodes that are late, or returns the cause if no one node is."""

    def __init__(self, states: NodeStates, timeout: float, *, only_watches: bool) -> None:
        self._states, self._timeout, self._only_watches = states, timeout, only_watches
        self._excused_until = 0.0
        self._refusal_check = 0.0

    @property
    def deadline(self) -> float:
        return max(self._states.progress_at + self._timeout, self._excused_until)

    @property
    def next_refusal_check(self) -> float:
        refusal = self._states.refusal
        return max(self._refusal_check, refusal[1] + PATIENCE_SECONDS) if refusal else float("inf")

    def blame_timeout(self, awaited: set[str], vacancies: set[str], now: float) -> str | None:
        if now < self.deadline:
            return None
        states, timeout, lagging = self._states, self._timeout, self._lagging(awaited)
        names = awaited | vacancies
        # A node that has joined has its own time-out. Unless it is awaited, it puts off nobody else's.
        late = [each for each in lagging if not each.is_joining or now >= each.since + timeout]
        counted = [each for each in lagging if not each.is_joining or each.name in names]
        allowed = [each.grace_until + timeout for each in counted if each.grace_until]
        allowed += [each.ready_since + states.goal.min_ready + 1 for each in counted if each.ready_since is not None]
        allowed += [] if late else [min((each.since + timeout for each in counted), default=0)]
        if allowed and now < max(allowed):
            self._excused_until = min(max(allowed), now + timeout)
            return None
        for progress in late:
            cause, pod = states.trouble(progress)
            states.fail(
                progress.name, Failure(f"{cause}, and nothing has moved for {timeout:g} s (wait_timeout)", pod), now
            )
        states.progress_at = now
        evidence = f" ({states.refusal[0]})" if states.refusal else ""
        return None if late else f"its controller has made no pod for {timeout:g} s (wait_timeout){evidence}"

    def blame_refusal(self, awaited: set[str], now: float) -> str | None:
        states = self._states
        if states.refusal is None or now < self.next_refusal_check:
            return None
        self._refusal_check = now + 1
        lagging = self._lagging(awaited)
        for progress in lagging:
            if not progress.pods and now >= progress.since + PATIENCE_SECONDS:
                states.fail(progress.name, states.trouble(progress), now)
        if not lagging and (states.owed or (awaited and self._only_watches)):
            return f"its pods are refused ({states.refusal[0]})"
        return None

    def _lagging(self, awaited: set[str]) -> list[NodeProgress]:
        states = self._states
        names = states.members[NodeState.CHANGING] | (states.members[NodeState.VACANT] if states.owed else set())
        if self._only_watches:  # under surge, the new pod starts beside the old one
            names |= {name for name in awaited if states.new_pod(states.by_node[name])}
        return [states.by_node[name] for name in sorted(names)]
