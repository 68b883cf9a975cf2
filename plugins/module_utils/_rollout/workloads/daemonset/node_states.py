"""Where each node stands. Pure: it is told what happened and when, and its work for one change is constant."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable

from ...._pods import diagnosis
from ...._pods.diagnosis import PATIENCE_SECONDS, History
from ...._pods.placement import Fit, fit
from ...._pods.pod import Event, Node, Pod
from .node_progress import Failure, Goal, NodeProgress, NodeState

# Replacing a network agent can make a node NotReady for a moment, and so does removing a node.
NODE_DOWN_SECONDS = 20.0
# An autoscaler sets one of these before it switches a node off.
_SCALE_DOWN_TAINTS = ("ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption")


class NodeStates:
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
        self.by_node: dict[str, NodeProgress] = {}
        self.members: dict[NodeState, set[str]] = {state: set() for state in NodeState}
        self.histories: defaultdict[str, History] = defaultdict(History)
        self.moved: set[str] = set()  # nodes whose state changed, for the caller to clear
        self.progress_at = now
        self.soaking = False
        self.refusal: tuple[str, float] | None = None  # why, and since when, the controller cannot create pods
        self._condemned: set[str] = set()
        self._failing: set[str] = set()  # those of them that are ready only between crashes
        self._deleted: set[str] = set()
        self._joining: dict[NodeState, set[str]] = {NodeState.CHANGING: set(), NodeState.VACANT: set()}
        self._first_desired = desired
        self._places: dict[str, str] = {}
        self._alarms: list[tuple[float, str]] = []
        self._begun = False
        ours = [pod for pod in pods if self._owns(pod)]
        self._earlier = {pod.uid for pod in ours} if earlier is None else set(earlier)
        for node in nodes or ():
            self._place(node, now)
        for pod in ours:
            self._admit(pod, now)
        for progress in self.by_node.values():
            self._judge(progress, now)
        self._begun = True

    def see_node(self, node: Node, gone: bool, now: float) -> None:
        progress = self._place(node, now)
        if gone:
            progress.node, progress.touched, progress.visited = None, False, False
        self._judge(progress, now)

    def see_pod(self, pod: Pod, gone: bool, now: float) -> None:
        if not gone and self._owns(pod):
            self._judge(self._admit(pod, now), now)
        elif pod.uid in self._places:
            progress = self.by_node[self._places.pop(pod.uid)]
            del progress.pods[pod.uid]
            self.histories.pop(pod.uid, None)
            progress.since, progress.grace_until = now, 0
            self._reach(progress, 1, now)
            self._judge(progress, now)

    def hear(self, event: Event, now: float) -> None:
        if event.subject != self.goal.uid:
            self.histories[event.subject].hear(event, now)
            if event.subject in self._places:
                self._judge(self.by_node[self._places[event.subject]], now)
        elif event.reason in ("FailedCreate", "FailedPlacement"):
            self.refusal = (f"{event.reason}: {event.message}", self.refusal[1] if self.refusal else now)

    def tick(self, now: float) -> None:
        while self._alarms and self._alarms[0][0] <= now:
            self._judge(self.by_node[heapq.heappop(self._alarms)[1]], now)

    @property
    def next_alarm(self) -> float:
        return self._alarms[0][0] if self._alarms else float("inf")

    def evict(self, name: str, now: float) -> list[Pod]:
        """Notes that a node's stale pods are being deleted, and returns them."""
        progress = self.by_node[name]
        pods = self.stale_pods(progress)
        self._deleted.update(pod.uid for pod in pods)
        progress.touched, progress.visited, progress.started, progress.since = True, True, now, now
        self._judge(progress, now)
        return pods

    def fail(self, name: str, failure: Failure, now: float) -> None:
        self.by_node[name].failure = failure
        self._judge(self.by_node[name], now)

    def count(self, *states: NodeState) -> int:
        return sum(len(self.members[state]) for state in states)

    @property
    def size(self) -> int:
        return len(self.by_node) - self.count(NodeState.OUT, NodeState.STRANDED)

    @property
    def owed(self) -> int:
        """Pods that the controller has yet to make. It has the last word: a project's selector may exclude a node."""
        vacant = self.count(NodeState.VACANT)
        short = max(0, self.desired - (self.size - vacant - self.count(NodeState.DOWN)))
        if self.sees_nodes:
            return min(vacant, short)
        return 0 if self.goal.nodes else max(0, short - self.count(NodeState.DOWN))

    @property
    def under_way(self) -> int:
        """Nodes that have lost their pod, or wait for one, other than those that are joining."""
        changing = self.count(NodeState.CHANGING) - len(self._joining[NodeState.CHANGING])
        return changing + max(0, self.owed - len(self._joining[NodeState.VACANT]))

    def stale_pods(self, progress: NodeProgress) -> list[Pod]:
        return [pod for pod in progress.pods.values() if self._is_stale(pod) and not self._is_leaving(pod)]

    def new_pod(self, progress: NodeProgress) -> Pod | None:
        return next(
            (pod for pod in progress.pods.values() if not self._is_stale(pod) and not self._is_leaving(pod)), None
        )

    def trouble(self, progress: NodeProgress) -> Failure:
        """Why a node has no available, current pod."""
        pod = self.new_pod(progress) or next(iter(progress.pods.values()), None)
        if pod is None:
            return Failure(f"has no pod ({self.refusal[0]})" if self.refusal else "has no pod")
        if pod.ready and pod.grace is None:
            state = "is of an old revision" if self._is_stale(pod) else "is ready, but not yet for minReadySeconds"
            return Failure(f"pod {pod.name} {state}", pod)
        return Failure(f"pod {pod.name} {diagnosis.describe(pod, self.histories.get(pod.uid))}", pod)

    def _owns(self, pod: Pod) -> bool:
        return pod.owner in (None, self.goal.uid) and bool(pod.node)  # the controller adopts a pod with no owner

    def _is_stale(self, pod: Pod) -> bool:
        return not self.goal.is_template_of(pod) or pod.stale_config or pod.uid in self._condemned

    def _is_leaving(self, pod: Pod) -> bool:
        return pod.grace is not None or pod.uid in self._deleted

    def _is_chosen(self, name: str) -> bool:
        return self.goal.nodes is None or name in self.goal.nodes

    def _progress(self, name: str, now: float) -> NodeProgress:
        if name not in self.by_node:
            joined = self._begun and (self.sees_nodes or self.size - self.count(NodeState.DOWN) >= self._first_desired)
            self.by_node[name] = NodeProgress(name, joined, since=now, started=now)
        return self.by_node[name]

    def _place(self, node: Node, now: float) -> NodeProgress:
        progress = self._progress(node.name, now)
        progress.node, progress.fit = node, fit(self.goal.pod_spec, node, self.goal.project_labels)
        return progress

    def _admit(self, pod: Pod, now: float) -> NodeProgress:
        progress, history = self._progress(pod.node, now), self.histories[pod.uid]
        previous = progress.pods.get(pod.uid)
        progress.pods[pod.uid], self._places[pod.uid] = pod, pod.node
        history.see(pod, now)
        if pod.uid in self.goal.outdated or pod.restarts > self.goal.restarts.get(pod.uid, pod.restarts):
            self._condemned.add(pod.uid)
        progress.flapped = bool(previous and previous.ready and pod.ready and previous.ready_at != pod.ready_at)
        if previous is None and pod.uid in self._earlier:
            self._meet_earlier(pod, progress, now)
        elif previous is None and self.goal.is_template_of(pod):
            progress.touched = progress.touched or self._is_up(progress)
            progress.ready_since, self.refusal = None, None
        if pod.grace is not None and (previous is None or previous.grace is None):
            progress.grace_until = now + pod.grace
        if not self._is_stale(pod) and _was_stopped(pod) and not (previous and _was_stopped(previous)):
            progress.lost_pods += 1
            if progress.lost_pods >= self.goal.max_pod_failures and self._is_chosen(progress.name):
                progress.failure = Failure(f"pod {pod.name} {diagnosis.describe(pod._replace(grace=None))}", pod)
        return progress

    def _meet_earlier(self, pod: Pod, progress: NodeProgress, now: float) -> None:
        # A failing pod gets a fresh start, or its back-off would hide that the cause has been fixed.
        goal, unproved = self.goal, pod.uid in self.goal.unproved and not self._is_stale(pod)
        if goal.replace and self._is_chosen(pod.node):
            if unproved and pod.crashes:
                self._failing.add(pod.uid)
            if goal.restart or diagnosis.is_broken(pod) or pod.uid in self._failing:
                self._condemned.add(pod.uid)
            else:
                progress.unproved = unproved
        if pod.ready:
            self.histories[pod.uid].crashes_before = pod.crashes
            progress.ready_since = now - goal.min_ready if goal.earlier_are_available else now

    def _is_up(self, progress: NodeProgress) -> bool:
        if self.sees_nodes:
            return progress.node is not None and progress.node.ready
        return not any(pod.cut_off for pod in progress.pods.values())

    def _judge(self, progress: NodeProgress, now: float) -> None:
        state = self._state(progress, now)
        if state is not progress.state:
            self.members[progress.state].discard(progress.name)
            progress.state, progress.finished = state, now
            self.moved.add(progress.name)
            if state in (NodeState.CURRENT, NodeState.FAILED, NodeState.DOWN, NodeState.OUT) and self._begun:
                self._reach(progress, 2, now)
        self.members[state].add(progress.name)
        progress.served |= state is NodeState.CURRENT
        if progress.joined:
            for each, names in self._joining.items():
                (names.add if each is state and progress.is_joining else names.discard)(progress.name)

    def _reach(self, progress: NodeProgress, milestone: int, now: float) -> None:
        """Each step counts as progress once, so that neither flapping nor new nodes can put off a time-out."""
        if milestone > progress.milestone and not progress.is_joining:
            progress.milestone, self.progress_at = milestone, now

    def _state(self, progress: NodeProgress, now: float) -> NodeState:
        if progress.failure:
            return NodeState.FAILED
        if self._is_out(progress, now):
            return NodeState.OUT
        if not self._is_up(progress):
            return self._state_while_down(progress, now)
        progress.down_since = None
        pod, stale = self.new_pod(progress), self.stale_pods(progress)
        chosen = self._is_chosen(progress.name)
        if progress.fit is Fit.KEEP and not (pod and pod.ready):
            return NodeState.STRANDED if stale else NodeState.OUT
        if pod and chosen and (cause := self._verdict(progress, pod, now)):
            progress.failure = Failure(f"pod {pod.name} {cause}", pod)
            return NodeState.FAILED
        if stale:
            return self._state_while_stale(progress, stale)
        if self._is_available(progress, pod, now) and len(progress.pods) == 1:
            return NodeState.CURRENT
        if not chosen:
            return NodeState.IGNORED
        return NodeState.CHANGING if progress.pods or progress.touched else NodeState.VACANT

    def _is_out(self, progress: NodeProgress, now: float) -> bool:
        if self.sees_nodes:
            return progress.node is None or progress.fit is Fit.NO
        if progress.pods:
            return False
        # Only the controller's count can tell that a node has left.
        has_left = progress.state is NodeState.OUT or self.desired < self.size - self.count(NodeState.DOWN)
        if self._waited(progress, progress.since + PATIENCE_SECONDS, now):
            return has_left
        return not progress.touched

    def _state_while_down(self, progress: NodeProgress, now: float) -> NodeState:
        taints = progress.node.taints if progress.node else ()
        if not progress.touched or any(taint.key in _SCALE_DOWN_TAINTS for taint in taints):
            return NodeState.DOWN if progress.pods or progress.fit is Fit.RUN else NodeState.OUT
        if progress.down_since is None:
            progress.down_since = now
        if not self._waited(progress, progress.down_since + NODE_DOWN_SECONDS, now):
            return NodeState.CHANGING
        progress.failure = Failure("went NotReady after its pod was replaced; the new pod may be the cause")
        return NodeState.FAILED

    def _state_while_stale(self, progress: NodeProgress, stale: list[Pod]) -> NodeState:
        spared = all(map(self._is_spared, stale))
        if spared or not (self.goal.replace and self._is_chosen(progress.name)):
            return NodeState.LEFT
        if progress.visited:
            progress.failure = Failure(f"got pod {stale[0].name}, again of an old revision", stale[0])
            return NodeState.FAILED
        return NodeState.OLD if any(pod.ready and pod.uid not in self._failing for pod in stale) else NodeState.BROKEN

    def _is_spared(self, pod: Pod) -> bool:
        return pod.ready and pod.uid in self.goal.spared and not pod.stale_config and pod.uid not in self._condemned

    def _verdict(self, progress: NodeProgress, pod: Pod, now: float) -> str | None:
        history = self.histories[pod.uid]
        restarted, progress.crashes = pod.crashes > progress.crashes, pod.crashes
        flapped, progress.flapped = progress.flapped, False
        if self.soaking and progress.has_new_pod and progress.state is NodeState.CURRENT:
            if restarted or not pod.ready:
                return f"did not last through the soak: it {diagnosis.describe(pod, history)}"
            if flapped:
                return "did not last through the soak: it was not ready for a while"
        if deadline := diagnosis.next_verdict_at(history):
            self._waited(progress, deadline, now)
        return diagnosis.verdict(pod, history, now, self.goal.max_pod_failures)

    def _is_available(self, progress: NodeProgress, pod: Pod | None, now: float) -> bool:
        if pod is None or not pod.ready:
            progress.ready_since = None
            return False
        if progress.ready_since is None:
            progress.ready_since = now
        return self._waited(progress, progress.ready_since + self.goal.min_ready, now)

    def _waited(self, progress: NodeProgress, until: float, now: float) -> bool:
        """If the time has not come, the node is judged again when it does."""
        if now < until:
            heapq.heappush(self._alarms, (until, progress.name))
        return now >= until


def _was_stopped(pod: Pod) -> bool:
    return pod.symptom is not None and pod.symptom.reason == "Failed"
