"""The verdict on one DaemonSet and its nodes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from ..._kube.objects import Json, Ref, dig
from ..._text import count, first_few
from ..output.result import Outcome
from ..workloads import pod_template
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.node_progress import Goal, NodeProgress, NodeState
from ..workloads.daemonset.node_states import NodeStates
from ..workloads.daemonset.pause import Pause
from ..workloads.daemonset.snapshot import Snapshot
from ..workloads.outside_edits import outside_edit, strategy_writer
from . import rows
from .goal import DaemonSetGoal

_UNFINISHED = (NodeState.OLD, NodeState.BROKEN, NodeState.CHANGING, NodeState.FAILED)
_NO_REVISION = "not made yet"


def node_states(
    snapshot: Snapshot, goal: Goal, *, template: Json | None = None, earlier: frozenset[str] | None = None
) -> NodeStates:
    """The nodes as they stand against the live template, or against one that is yet to be written."""
    live = snapshot.live
    has_template = live is not None and (template is None or pod_template.has_template(live, template))
    goal = replace(
        goal,
        uid=dig(live, "metadata", "uid") or "",
        revision=(has_template and snapshot.revision) or _NO_REVISION,
        hashes=goal.hashes | (snapshot.hashes if has_template else frozenset()),
        earlier_are_available=ds.available(live) >= sum(pod.ready for pod in snapshot.pods if pod.grace is None),
    )
    desired = dig(live, "status", "desiredNumberScheduled") or 0
    states = NodeStates(goal, snapshot.nodes, snapshot.pods, desired, 0, earlier)
    for event in snapshot.events:
        states.hear(event, 0)
    return states


@dataclass(frozen=True)
class DaemonSetVerdict:
    ref: Ref
    snapshot: Snapshot
    goal: DaemonSetGoal
    is_restored: bool = False  # the object is back as it was before the rollout

    @cached_property
    def states(self) -> NodeStates:
        snapshot, goal, earlier = self.snapshot, self.goal.pods, self.goal.watched.earlier
        if self._pause:
            goal = replace(goal, hashes=frozenset([self._pause.revision]), replace=False, min_ready=0)
            return node_states(snapshot, goal, template={}, earlier=earlier)
        outdated = frozenset(pod.uid for pod in snapshot.pods if snapshot.lacking(pod))
        outdated -= {pod.uid for pod in snapshot.canary}
        # How long a pod has been ready is known only to the run that watched it.
        goal = replace(goal, outdated=outdated, min_ready=goal.min_ready if earlier is None else 0)
        return node_states(snapshot, goal, earlier=earlier)

    @cached_property
    def rows(self) -> list[Json]:
        found = rows.after_run(self.states, self.goal.watched)
        return rows.as_restored(found) if self.is_restored else found

    def condition(self, node: str) -> tuple[str | None, str]:
        return rows.condition(self.snapshot, self.states, self.states.by_node[node])

    @property
    def outside_edit(self) -> str | None:
        return outside_edit(self.goal.written, self.snapshot.live) if self.goal.written else None

    @cached_property
    def unfinished(self) -> str | None:
        """Why its pods are not what the goal asks for."""
        states, watched = self.states, self.goal.watched
        if self.snapshot.live is None:
            return "it does not exist"
        if self.goal.is_pause:
            return self._unpaused
        waiting = [*_UNFINISHED, NodeState.VACANT] if states.owed else _UNFINISHED
        nodes = sorted(
            name for state in waiting for name in states.members[state] if self._counts(states.by_node[name])
        )
        if nodes:
            others = f"; {count(len(nodes) - 1, 'node')} more" if nodes[1:] else ""
            return f"on {nodes[0]}, {self.condition(nodes[0])[1]}{others}"
        if states.owed and not states.sees_nodes and (not watched.finished or watched.known - states.by_node.keys()):
            return f"its controller has yet to make {count(states.owed, 'pod')}"
        if self.snapshot.edited:
            return f"{self.snapshot.edited[0]} changed after its pods started"
        return "it has not got its update strategy back" if ds.was_held(self.snapshot.live) else None

    @property
    def left(self) -> str | None:
        """What the DaemonSet's controller will do now, after a failure."""
        live, rival = self.snapshot.live, self.goal.watched.lost_hold_to
        if self.snapshot.canary and ds.is_held(live):
            return (
                f"{self.ref} stays paused, with its canary on {first_few({pod.node for pod in self.snapshot.canary})}."
            )
        if ds.is_held(live) and rival:
            return (
                f"{self.ref} is held again for now, but {rival} may undo that as it did before. "
                "Its controller would then replace the remaining pods."
            )
        if ds.is_held(live):
            return (
                f"{self.ref} stays OnDelete, so that the failure cannot spread. "
                "The next good run restores its update strategy."
            )
        old = [pod for pod in self.snapshot.pods if pod.revision not in self.snapshot.hashes and pod.grace is None]
        if live and ds.rolls_itself(live) and old:
            return f"{self.ref} is RollingUpdate, so its controller goes on to replace {count(len(old), 'pod')}."
        return None

    @property
    def is_restoring(self) -> bool:
        return self.goal.pods.proved

    def fill(self, outcome: Outcome) -> None:
        outcome.rows, outcome.paused = self.rows, self._pause and self._pause.result(self.snapshot.canary)

    @property
    def _pause(self) -> Pause | None:
        return self.snapshot.pause if self.goal.is_pause else None

    @property
    def _unpaused(self) -> str | None:
        """Why it is not paused with a canary that is well."""
        snapshot = self.snapshot
        if not snapshot.canary:
            return "its canary is gone"
        if trouble := snapshot.first_canary_trouble:
            return trouble
        is_released = ds.rolls_itself(snapshot.live)
        return f"{strategy_writer(snapshot.live or {})} has put its update strategy back" if is_released else None

    def _counts(self, progress: NodeProgress) -> bool:
        """Not if `max_failed_nodes` excused it, or if it joined too late to be waited for."""
        watched = self.goal.watched
        is_joining = progress.state in (NodeState.CHANGING, NodeState.VACANT) and progress.name not in watched.known
        return not (watched.finished and (is_joining or progress.name in watched.tolerated))
