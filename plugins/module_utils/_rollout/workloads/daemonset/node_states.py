"""Where each node stands. Pure: it is told what happened and when, and its work for one change is constant."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from ...._kube.objects import Json
from .. import diagnosis
from ..diagnosis import PATIENCE_SECONDS, History
from ..pod import Event, Node, Pod
from .placement import Fit, fit

# Replacing a network agent can make a node NotReady for a moment, and so does removing a node.
NODE_DOWN_SECONDS = 20.0


class Standing(Enum):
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


class Failure(NamedTuple):
    cause: str
    pod: Pod | None = None


@dataclass(slots=True)
class Slot:
    """One node, and this DaemonSet's pods on it."""

    name: str
    joined: bool
    since: float  # when it last had no pod, or we began on it
    node: Node | None = None
    fit: Fit = Fit.RUN
    pods: dict[str, Pod] = field(default_factory=dict)
    standing: Standing = Standing.OUT
    touched: bool = False  # it lost its old pod or got a new one in this rollout
    visited: bool = False
    milestone: int = 0
    started: float = 0
    finished: float = 0
    ready_since: float | None = None
    down_since: float | None = None
    grace_until: float = 0
    crashes: int = 0
    lost_pods: int = 0
    failure: Failure | None = None


class Fleet:
    """`nodes` is None for a user who may not read them. `earlier` are the pods from before the rollout."""

    def __init__(
        self,
        goal: Goal,
        nodes: Iterable[Node] | None,
        pods: Iterable[Pod],
        desired: int,
        now: float,
        earlier: Iterable[str] | None = None,
    ) -> None:
        self.goal = goal
        self.sees_nodes = nodes is not None
        self.desired = desired
        self.slots: dict[str, Slot] = {}
        self.members: dict[Standing, set[str]] = {standing: set() for standing in Standing}
        self.histories: defaultdict[str, History] = defaultdict(History)
        self.moved: set[str] = set()  # nodes whose standing changed, for the caller to clear
        self.progress_at = now
        self.soaking = False
        self.refusal: tuple[str, float] | None = None  # why, and since when, the controller cannot create pods
        self._condemned: set[str] = set()
        self._deleted: set[str] = set()
        self._places: dict[str, str] = {}
        self._alarms: list[tuple[float, str]] = []
        self._begun = False
        ours = [pod for pod in pods if self._owns(pod)]
        self._earlier = {pod.uid for pod in ours} if earlier is None else set(earlier)
        for node in nodes or ():
            self._place(node, now)
        for pod in ours:
            self._admit(pod, now)
        for slot in self.slots.values():
            self._judge(slot, now)
        self._begun = True

    def see_node(self, node: Node, gone: bool, now: float) -> None:
        slot = self._place(node, now)
        if gone:
            slot.node, slot.touched, slot.visited = None, False, False
        self._judge(slot, now)

    def see_pod(self, pod: Pod, gone: bool, now: float) -> None:
        if not gone and self._owns(pod):
            self._judge(self._admit(pod, now), now)
        elif pod.uid in self._places:
            slot = self.slots[self._places.pop(pod.uid)]
            del slot.pods[pod.uid]
            self.histories.pop(pod.uid, None)
            slot.since, slot.grace_until = now, 0
            self._reach(slot, 1, now)
            self._judge(slot, now)

    def hear(self, event: Event, now: float) -> None:
        if event.subject != self.goal.uid:
            self.histories[event.subject].hear(event, now)
            if event.subject in self._places:
                self._judge(self.slots[self._places[event.subject]], now)
        elif event.reason in ("FailedCreate", "FailedPlacement"):
            self.refusal = (f"{event.reason}: {event.message}", self.refusal[1] if self.refusal else now)

    def tick(self, now: float) -> None:
        while self._alarms and self._alarms[0][0] <= now:
            self._judge(self.slots[heapq.heappop(self._alarms)[1]], now)

    @property
    def next_alarm(self) -> float:
        return self._alarms[0][0] if self._alarms else float("inf")

    def evict(self, name: str, now: float) -> list[Pod]:
        """Notes that a node's stale pods are being deleted, and returns them."""
        slot = self.slots[name]
        pods = self.stale_pods(slot)
        self._deleted.update(pod.uid for pod in pods)
        slot.touched, slot.visited, slot.started, slot.since = True, True, now, now
        self._judge(slot, now)
        return pods

    def fail(self, name: str, failure: Failure, now: float) -> None:
        self.slots[name].failure = failure
        self._judge(self.slots[name], now)

    def count(self, *standings: Standing) -> int:
        return sum(len(self.members[standing]) for standing in standings)

    @property
    def size(self) -> int:
        return len(self.slots) - self.count(Standing.OUT, Standing.STRANDED)

    @property
    def owed(self) -> int:
        """Pods that the controller has yet to make. It has the last word: a project's selector may exclude a node."""
        vacant = self.count(Standing.VACANT)
        short = max(0, self.desired - (self.size - vacant - self.count(Standing.DOWN)))
        if self.sees_nodes:
            return min(vacant, short)
        return 0 if self.goal.nodes else max(0, short - self.count(Standing.DOWN))

    def stale_pods(self, slot: Slot) -> list[Pod]:
        return [pod for pod in slot.pods.values() if self._is_stale(pod) and not self._is_leaving(pod)]

    def new_pod(self, slot: Slot) -> Pod | None:
        return next((pod for pod in slot.pods.values() if not self._is_stale(pod) and not self._is_leaving(pod)), None)

    def trouble(self, slot: Slot) -> Failure:
        """Why a node has no available, current pod."""
        pod = self.new_pod(slot) or next(iter(slot.pods.values()), None)
        if pod is None:
            return Failure(f"has no pod ({self.refusal[0]})" if self.refusal else "has no pod")
        if pod.ready and pod.grace is None:
            state = "is of an old revision" if self._is_stale(pod) else "is ready, but not yet for minReadySeconds"
            return Failure(f"pod {pod.name} {state}", pod)
        return Failure(f"pod {pod.name} {diagnosis.describe(pod, self.histories.get(pod.uid))}", pod)

    def _owns(self, pod: Pod) -> bool:
        return pod.owner in (None, self.goal.uid) and bool(pod.node)  # the controller adopts a pod with no owner

    def _is_stale(self, pod: Pod) -> bool:
        return pod.revision != self.goal.revision or pod.uid in self._condemned

    def _is_leaving(self, pod: Pod) -> bool:
        return pod.grace is not None or pod.uid in self._deleted

    def _is_chosen(self, name: str) -> bool:
        return self.goal.nodes is None or name in self.goal.nodes

    def _slot(self, name: str, now: float) -> Slot:
        if name not in self.slots:
            self.slots[name] = Slot(name, joined=self._begun and self.sees_nodes, since=now, started=now)
        return self.slots[name]

    def _place(self, node: Node, now: float) -> Slot:
        slot = self._slot(node.name, now)
        slot.node, slot.fit = node, fit(self.goal.pod_spec, node, self.goal.project_labels)
        return slot

    def _admit(self, pod: Pod, now: float) -> Slot:
        slot, history = self._slot(pod.node, now), self.histories[pod.uid]
        previous = slot.pods.get(pod.uid)
        slot.pods[pod.uid], self._places[pod.uid] = pod, pod.node
        history.see(pod, now)
        if previous is None and pod.uid in self._earlier:
            self._meet_earlier(pod, slot, now)
        elif previous is None and pod.revision == self.goal.revision:
            slot.touched = slot.touched or self._is_up(slot)
            slot.ready_since, self.refusal = None, None
        if pod.grace is not None and (previous is None or previous.grace is None):
            slot.grace_until = now + pod.grace
        if not self._is_stale(pod) and _was_stopped(pod) and not (previous and _was_stopped(previous)):
            slot.lost_pods += 1
            if slot.lost_pods >= self.goal.max_pod_failures and self._is_chosen(slot.name):
                slot.failure = Failure(f"pod {pod.name} {diagnosis.describe(pod._replace(grace=None))}", pod)
        return slot

    def _meet_earlier(self, pod: Pod, slot: Slot, now: float) -> None:
        # A failing pod gets a fresh start, or its back-off would hide that the cause has been fixed.
        if self.goal.replace and self._is_chosen(pod.node) and (self.goal.restart or diagnosis.is_broken(pod)):
            self._condemned.add(pod.uid)
        if pod.ready:
            self.histories[pod.uid].crashes_before = pod.crashes
            slot.ready_since = min(pod.ready_at, now)

    def _is_up(self, slot: Slot) -> bool:
        if self.sees_nodes:
            return slot.node is not None and slot.node.ready
        return not any(pod.cut_off for pod in slot.pods.values())

    def _judge(self, slot: Slot, now: float) -> None:
        standing = self._standing(slot, now)
        if standing is not slot.standing:
            self.members[slot.standing].discard(slot.name)
            slot.standing, slot.finished = standing, now
            self.moved.add(slot.name)
            if standing in (Standing.CURRENT, Standing.FAILED, Standing.DOWN, Standing.OUT) and self._begun:
                self._reach(slot, 2, now)
        self.members[standing].add(slot.name)

    def _reach(self, slot: Slot, milestone: int, now: float) -> None:
        """Each step counts as progress once, so that neither flapping nor new nodes can put off a time-out."""
        if milestone > slot.milestone and not slot.joined:
            slot.milestone, self.progress_at = milestone, now

    def _standing(self, slot: Slot, now: float) -> Standing:
        if slot.failure:
            return Standing.FAILED
        if self._is_out(slot, now):
            return Standing.OUT
        if not self._is_up(slot):
            return self._standing_while_down(slot, now)
        slot.down_since = None
        pod, stale = self.new_pod(slot), self.stale_pods(slot)
        chosen = self._is_chosen(slot.name)
        if slot.fit is Fit.KEEP and not (pod and pod.ready):
            return Standing.STRANDED if stale else Standing.OUT
        if pod and chosen and (cause := self._verdict(slot, pod, now)):
            slot.failure = Failure(f"pod {pod.name} {cause}", pod)
            return Standing.FAILED
        if stale:
            return self._standing_while_stale(slot, stale)
        if self._is_available(slot, pod, now) and len(slot.pods) == 1:
            return Standing.CURRENT
        if not chosen:
            return Standing.IGNORED
        return Standing.CHANGING if slot.pods or slot.touched else Standing.VACANT

    def _is_out(self, slot: Slot, now: float) -> bool:
        if self.sees_nodes:
            return slot.node is None or slot.fit is Fit.NO
        if slot.pods:
            return False
        # Only the controller's count can tell that a node has left.
        has_left = slot.standing is Standing.OUT or self.desired < self.size - self.count(Standing.DOWN)
        if self._waited(slot, slot.since + PATIENCE_SECONDS, now):
            return has_left
        return not slot.touched

    def _standing_while_down(self, slot: Slot, now: float) -> Standing:
        if not slot.touched:
            return Standing.DOWN if slot.pods or slot.fit is Fit.RUN else Standing.OUT
        if slot.down_since is None:
            slot.down_since = now
        if not self._waited(slot, slot.down_since + NODE_DOWN_SECONDS, now):
            return Standing.CHANGING
        slot.failure = Failure("went NotReady after its pod was replaced; the new pod may be the cause")
        return Standing.FAILED

    def _standing_while_stale(self, slot: Slot, stale: list[Pod]) -> Standing:
        spared = all(pod.ready and pod.uid in self.goal.spared for pod in stale)
        if spared or not (self.goal.replace and self._is_chosen(slot.name)):
            return Standing.LEFT
        if slot.visited:
            slot.failure = Failure(f"got pod {stale[0].name}, again of an old revision", stale[0])
            return Standing.FAILED
        return Standing.OLD if any(pod.ready for pod in stale) else Standing.BROKEN

    def _verdict(self, slot: Slot, pod: Pod, now: float) -> str | None:
        history = self.histories[pod.uid]
        restarted, slot.crashes = pod.crashes > slot.crashes, pod.crashes
        if self.soaking and slot.touched and slot.standing is Standing.CURRENT and (restarted or not pod.ready):
            return f"did not last through the soak: it {diagnosis.describe(pod, history)}"
        if deadline := diagnosis.next_verdict_at(history):
            self._waited(slot, deadline, now)
        return diagnosis.verdict(pod, history, now, self.goal.max_pod_failures)

    def _is_available(self, slot: Slot, pod: Pod | None, now: float) -> bool:
        if pod is None or not pod.ready:
            slot.ready_since = None
            return False
        if slot.ready_since is None:
            slot.ready_since = now
        return self._waited(slot, slot.ready_since + self.goal.min_ready, now)

    def _waited(self, slot: Slot, until: float, now: float) -> bool:
        """If the time has not come, the node is judged again when it does."""
        if now < until:
            heapq.heappush(self._alarms, (until, slot.name))
        return now >= until


def _was_stopped(pod: Pod) -> bool:
    return pod.symptom is not None and pod.symptom.reason == "Failed"
