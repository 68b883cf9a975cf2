"""What is wanted of a DaemonSet's nodes, and what is known of each. `node_states.py` keeps it up to date."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from ...._kube.objects import Json
from ...._pods.placement import Fit
from ...._pods.pod import Node, Pod


class NodeState(Enum):
    OLD = auto()  # runs a healthy pod that is to be replaced
    BROKEN = auto()  # the same, but unhealthy
    CHANGING = auto()  # on its way to an available, current pod
    VACANT = auto()  # should have a pod, and has had none
    CURRENT = auto()
    FAILED = auto()
    DOWN = auto()  # not Ready, through no fault of ours
    LEFT = auto()  # stale, and the options say to leave it
    STRANDED = auto()  # stale, and would get no successor
    IGNORED = auto()  # has no available pod, and is not among the chosen nodes
    OUT = auto()


@dataclass(frozen=True)
class Goal:
    uid: str
    revision: str
    pod_spec: Json = field(default_factory=dict)
    min_ready: float = 0
    project_labels: Mapping[str, str] = field(default_factory=dict)
    max_pod_failures: int = 2
    nodes: frozenset[str] | None = None
    replace: bool = True
    restart: bool = False  # replace current pods too
    spared: frozenset[str] = frozenset()  # pods to leave, whatever their revision
    # For a rollback of config: a pod with more restarts than these may have read the data that was taken back.
    restarts: Mapping[str, int] = field(default_factory=dict)
    proved: bool = False  # the template has run well before, as in a rollback
    unproved: frozenset[str] = frozenset()  # pods that an unfinished run made, and that no soak has proved
    outdated: frozenset[str] = frozenset()  # pods of the right template that lack the present config
    earlier_are_available: bool = True  # the ready pods of before have been so for `min_ready`
    hashes: frozenset[str] = frozenset()  # of every revision that has the same template

    def is_template_of(self, pod: Pod) -> bool:
        return pod.revision == self.revision or pod.revision in self.hashes


class Failure(NamedTuple):
    cause: str
    pod: Pod | None = None


@dataclass(slots=True)
class NodeProgress:
    """One node, and this DaemonSet's pods on it."""

    name: str
    joined: bool
    since: float  # when it last had no pod, or we began on it
    node: Node | None = None
    fit: Fit = Fit.RUN
    pods: dict[str, Pod] = field(default_factory=dict)
    state: NodeState = NodeState.OUT
    touched: bool = False  # it lost its old pod or got a new one in this rollout
    visited: bool = False
    unproved: bool = False  # it has a pod that an earlier, unfinished run made
    served: bool = False  # it has had an available, current pod
    flapped: bool = False
    milestone: int = 0
    started: float = 0
    finished: float = 0
    ready_since: float | None = None
    down_since: float | None = None
    grace_until: float = 0
    crashes: int = 0
    lost_pods: int = 0
    failure: Failure | None = None

    @property
    def seconds(self) -> float:
        return round(max(0.0, self.finished - self.started), 1) if self.touched else 0

    @property
    def has_new_pod(self) -> bool:
        return self.touched or self.unproved

    @property
    def is_joining(self) -> bool:
        """It came during the rollout and waits for its first pod, so the rollout has taken nothing from it."""
        return self.joined and not (self.visited or self.served)
