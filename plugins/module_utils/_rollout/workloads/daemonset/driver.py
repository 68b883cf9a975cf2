"""Brings one DaemonSet's pods to its template, forwards or back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ...._errors import UpkeepError
from ...._kube.client import ApiError, concurrently
from ...._kube.objects import Json, Ref, annotation, dig
from ...._text import first_few
from ...context import Context
from ...options import Pace
from ...output import messages
from ...reader import pods_of
from ..pod import GENERATION_LABEL, Pod
from . import spec as ds
from .node_states import Goal, NodeState, NodeStates
from .pacing import Pacer
from .watcher import RetargetedError, RolloutWatcher

_LOGGED_FAILURES = 3
_LOG_LINES = 25
_LOG_CHARACTERS = 3000
_RETARGETS = 5


class RolloutError(UpkeepError):
    """The message reads on from "failed to roll out: "."""

    def __init__(self, cause: str, look: str | None = None) -> None:
        super().__init__(cause)
        self.look = look


def goal_for(context: Context, daemonset: Json) -> Goal:
    """Without the UID and the revision, which only the cluster can give."""
    options = context.options
    return Goal(
        uid=dig(daemonset, "metadata", "uid") or "",
        revision="",
        pod_spec=ds.pod_spec(daemonset),
        min_ready=daemonset["spec"].get("minReadySeconds") or 0,
        project_labels=context.reader.project_labels(daemonset["metadata"]["namespace"]),
        max_pod_failures=options.pace.max_pod_failures,
        nodes=options.nodes,
        replace=options.strategy != "stage" and (options.nodes is not None or not ds.is_drain_only(daemonset)),
        restart=options.state == "restarted" and options.nodes is not None,
    )


def glance(context: Context, live: Json | None, after: Json) -> NodeStates:
    """The nodes as they stand against `after`, with no watch and no write."""
    same_template = live is not None and ds.template(live) == ds.template(after)
    goal = replace(
        goal_for(context, after),
        uid=dig(live, "metadata", "uid") or "",
        revision=(context.reader.revision(live) if live and same_template else "") or "not made yet",
    )
    pods: list[Pod] = context.reader.list(pods_of(live)) if live else []
    return NodeStates(
        goal, context.reader.nodes, pods, dig(live, "status", "desiredNumberScheduled") or 0, context.now()
    )


class Driver:
    """`rows`, `culprits` and `earlier` stay readable after a failure."""

    def __init__(self, context: Context, target: Json, pace: Pace, spared: frozenset[str] = frozenset()) -> None:
        self._context, self._target, self._pace, self._ref = context, target, pace, Ref.of(target)
        self._goal = replace(goal_for(context, target), spared=spared)
        self.rows: list[Json] = []
        self.culprits: set[str] = set()
        self.earlier: frozenset[str] = frozenset()
        self._stranded: list[Pod] = []

    def run(self, write: Callable[[bool], Json]) -> Json:
        """`write` puts the DaemonSet in the cluster, held if it is told so. Returns it as it is in the end."""
        with RolloutWatcher(self._context, self._target) as watcher:
            self.earlier = watcher.earlier
            surge = self._can_surge(watcher)
            rolls_itself = ds.strategy(self._target) == ds.ROLLING_UPDATE
            watcher.daemonset = write(rolls_itself and not surge and bool(watcher.pods))
            for _ in range(_RETARGETS):
                try:
                    self._drive(watcher, surge)
                    return watcher.daemonset
                except RetargetedError:
                    continue
        raise RolloutError("its image trigger keeps changing the image")

    def release(self, daemonset: Json, fingerprint: str | None) -> Json:
        """Gives the user's strategy back, and records the fingerprint."""
        client = self._context.client
        if ds.is_held(daemonset):
            # The controller would delete these, and make no successor. It goes by this label; we go by the hash.
            label = {"metadata": {"labels": {GENERATION_LABEL: annotation(daemonset, ds.TEMPLATE_GENERATION)}}}
            concurrently(lambda pod: client.patch(self._pod_ref(pod), label), self._stranded)
        final = client.amend(daemonset, ds.marked(ds.released(daemonset, ds.strategy(self._target)), fingerprint, None))
        self._context.changed |= final is not daemonset
        return final

    def _can_surge(self, watcher: RolloutWatcher) -> bool:
        """Only the controller can surge, and it can neither pause nor pass over a node."""
        if not ds.surges(self._target):
            return False
        states = watcher.states(self._goal, 0)
        stuck = states.members[NodeState.STRANDED] | {
            name for name in states.members[NodeState.DOWN] if states.by_node[name].pods
        }
        if self._pace.in_batches or self._pace.max_unavailable or self._pace.max_failed_nodes.value:
            why = "`batches`, `topology_key`, `max_unavailable` or `max_failed_nodes` is set"
        elif stuck:
            why = f"its controller would stall on {first_few(stuck)}"
        else:
            return True
        self._context.warn(f"{self._ref} has maxSurge, but {why}. Each old pod is stopped before its successor starts.")
        return False

    def _drive(self, watcher: RolloutWatcher, surge: bool) -> None:
        client = self._context.client
        if surge:
            watcher.daemonset = client.amend(watcher.daemonset, ds.released(watcher.daemonset))
        states = watcher.settle(watcher.daemonset, self._goal)
        stale = [pod for progress in states.by_node.values() for pod in states.stale_pods(progress)]
        generation = annotation(watcher.daemonset, ds.TEMPLATE_GENERATION)
        # The controller takes these for current, so it would never replace them.
        surge = surge and not any(pod.generation == generation or pod.revision == states.goal.revision for pod in stale)
        replaceable = (
            states.by_node[name] for name in states.members[NodeState.OLD] | states.members[NodeState.BROKEN]
        )
        if not surge and any(
            pod.revision != states.goal.revision for progress in replaceable for pod in progress.pods.values()
        ):
            watcher.daemonset = client.amend(watcher.daemonset, ds.held(watcher.daemonset))
        limit = self._pace.max_unavailable or ds.unavailability_limit(self._target)
        pacer = Pacer(states, self._pace, None if surge else limit)
        try:
            watcher.drive(pacer)
            if pacer.failed and surge:
                client.amend(watcher.daemonset, ds.held(watcher.daemonset))
        finally:
            self.rows = messages.rows(states, aborted=not pacer.done)
            self.culprits = states.members[NodeState.FAILED]
        self._stranded = [
            pod for name in states.members[NodeState.STRANDED] for pod in states.by_node[name].pods.values()
        ]
        look = self._add_logs(states)
        if pacer.failed:
            raise RolloutError(messages.failure_cause(pacer), look)

    def _add_logs(self, states: NodeStates) -> str | None:
        """Now, because a rollback deletes the pods. Returns the command that shows more."""
        rows, look = {row["node"]: row for row in self.rows}, None
        for progress in messages.first_failures(states, _LOGGED_FAILURES):
            if progress.failure and (pod := progress.failure.pod):
                look = look or f"kubectl -n {self._ref.namespace} describe pod {pod.name}"
                if (pod.crash or not pod.symptom) and (log := self._log(pod)):
                    rows[progress.name]["log"] = log
        return look

    def _log(self, pod: Pod) -> str:
        container = pod.crash.container if pod.crash else ds.pod_spec(self._target)["containers"][0]["name"]
        text = self._read_log(pod, container, previous=None)
        if pod.crash:  # read last, because the container may have restarted at any moment
            text = self._read_log(pod, container, previous="true") or text
        return self._context.reader.secrets.struck_from(text).rstrip()[-_LOG_CHARACTERS:]

    def _read_log(self, pod: Pod, container: str, previous: str | None) -> str:
        client, query = self._context.client, {"tailLines": _LOG_LINES, "limitBytes": 2**20}
        try:
            text = client.text(
                client.path(self._pod_ref(pod)) + "/log", container=container, previous=previous, **query
            )
        except ApiError as error:
            if error.status == 403:
                self._context.warn("This user may not read pod logs, so a failure comes without one.")
            return ""
        return "" if text.startswith("unable to retrieve container logs") else text

    def _pod_ref(self, pod: Pod) -> Ref:
        return Ref("v1", "Pod", pod.name, self._ref.namespace)
