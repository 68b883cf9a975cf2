"""What the cluster is judged against."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ..._kube.objects import Json, Ref
from ..workloads.daemonset.node_progress import Goal, NodeState
from ..workloads.daemonset.node_states import NodeStates


@dataclass
class Watched:
    """What a run saw of one DaemonSet on the way, and no later read can tell. It can never make a node current."""

    earlier: frozenset[str] | None = None  # the pods of before the run; None if it has written nothing
    seconds: dict[str, float] = field(default_factory=dict)  # for each node that lost its pod or got one
    failures: dict[str, Json] = field(default_factory=dict)  # their rows
    troubles: dict[str, str] = field(default_factory=dict)  # of the nodes under way, with what events said
    known: frozenset[str] = frozenset()  # the nodes that the run had to wait for, unlike those that were joining
    finished: bool = False
    tolerated: frozenset[str] = frozenset()  # by `max_failed_nodes`
    lost_hold_to: str | None = None
    evicted: dict[str, list[str]] = field(default_factory=dict)  # by `drain`, for each node

    def note(self, states: NodeStates, *, finished: bool) -> None:
        nodes = states.by_node
        self.seconds.update({name: each.seconds for name, each in nodes.items() if each.touched})
        self.troubles = {name: states.trouble(nodes[name]).cause for name in states.members[NodeState.CHANGING]}
        self.known = frozenset(name for name, each in nodes.items() if not each.is_joining)
        self.finished = finished
        self.tolerated = frozenset(states.members[NodeState.FAILED] if finished else ())


@dataclass(frozen=True)
class DaemonSetGoal:
    pods: Goal
    watched: Watched = field(default_factory=Watched)
    written: Json | None = None  # as this run left it, if nobody else may have changed it since
    inputs: tuple[Ref, ...] = ()  # those that its pods must agree with
    is_pause: bool = False  # then only its canary counts


@dataclass(frozen=True)
class ReplicatedGoal:
    staged: bool = False  # its old pods may stay
    tolerated: int = 0  # pods that may be unavailable
    written: Json | None = None
    inputs: tuple[Ref, ...] = ()
    is_rolled: bool = False  # this run has changed its spec, or deleted a pod
    is_restoring: bool = False  # then a rollback has succeeded only if its pods work
    ended: Json | None = None  # a Job as it was seen when it had finished, in case its TTL removes it


WorkloadGoal = DaemonSetGoal | ReplicatedGoal


@dataclass(frozen=True)
class TaskGoal:
    workloads: Mapping[Ref, WorkloadGoal]
    config: Mapping[Ref, Json] = field(default_factory=dict)  # the data that the task declares and the pods consume
    is_rollback: bool = False  # then the goal is the journal's old state
    present: Collection[Ref] = ()  # other objects that must exist; in a rollback, they must also work
    absent: Collection[Ref] = ()  # and those that must not
