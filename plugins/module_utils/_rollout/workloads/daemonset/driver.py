"""Brings one DaemonSet's pods to its template, forwards or back."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext

from ...._kube.objects import Json, Ref, annotation, dig
from ...._pods.pod import GENERATION_LABEL, HASH_LABEL, Pod
from ...._text import first_few
from ...context import Context
from ...options import Pace
from ...output import messages
from ...verdict import rows
from .. import pod_template
from ..common import logs
from ..common.errors import RolloutError
from ..common.pod_metadata import patch_pods
from . import spec as ds
from .batches import BatchRules
from .container_output import ContainerOutput
from .drain_pacing import DrainPacer
from .node_progress import Goal, NodeState
from .node_states import NodeStates
from .pacing import Pacer
from .pause import Pause
from .requests import Requests
from .watcher import RetargetedError, RolloutWatcher

_LOGGED_FAILURES = 3
_RETARGETS = 5


def goal_for(context: Context, daemonset: Json) -> Goal:
    """Without the UID and the revision, which only the cluster can give."""
    options = context.options
    return Goal(
        uid=dig(daemonset, "metadata", "uid") or "",
        revision="",
        pod_spec=pod_template.pod_spec(daemonset),
        min_ready=daemonset["spec"].get("minReadySeconds") or 0,
        project_labels=context.reader.project_labels(daemonset["metadata"]["namespace"]),
        max_pod_failures=options.pace.max_pod_failures,
        nodes=options.nodes,
        replace=options.strategy != "stage"
        and (options.nodes is not None or options.drain or not ds.is_drain_only(daemonset)),
        restart=options.state == "restarted" and options.nodes is not None,
    )


def _follow(watcher: RolloutWatcher, pacer: Pacer, requests: Requests) -> None:
    watcher.drive(pacer)
    while pacer.request and not pacer.failed:
        requests.meet(pacer, watcher.clock.now)
        if not pacer.failed:
            watcher.catch_up(pacer.states)
            pacer.resume(watcher.clock.now)
            watcher.drive(pacer)


class Driver:
    """What it sees on the way goes to `context.watched`, for the verdict."""

    def __init__(self, context: Context, target: Json, pace: Pace, goal: Goal, rules: BatchRules | None = None) -> None:
        self._rules = rules or BatchRules()
        self.drains = context.options.drain and ds.is_drain_only(target)
        self.pause: Pause | None = None  # if it has stopped for one
        self._context, self._target, self._pace, self._goal, self._ref = context, target, pace, goal, Ref.of(target)
        self._watched = context.watched[self._ref]
        self._stranded: list[Pod] = []

    def run(self, write: Callable[[bool], Json], earlier: frozenset[str] | None = None) -> Json:
        """`write` puts the DaemonSet in the cluster, held if it is told so. Returns it as it is in the end.

        `earlier` are the pods that this run did not make, if they are not those of now.
        """
        watched, is_rollback = self._watched, self._goal.proved
        watched.finished = False
        with RolloutWatcher(self._context, self._target, needs_hold=not is_rollback) as watcher:
            watcher.earlier = watcher.earlier if earlier is None else earlier
            if watched.earlier is None or not is_rollback:
                watched.earlier, watched.failures = watcher.earlier, {}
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
        """Gives the user's strategy back, and records the fingerprint. Returns it without others' edits."""
        client = self._context.client
        if ds.was_held(daemonset):
            # The controller would delete these, and make no successor. It goes by this label; we go by the hash.
            label = {GENERATION_LABEL: annotation(daemonset, ds.TEMPLATE_GENERATION)}
            patch_pods(self._context, self._ref, self._stranded, {"labels": label})
        wanted = pod_template.marked(ds.released(daemonset, ds.strategy(self._target)), fingerprint, None)
        final = client.amend(daemonset, wanted)
        self._context.changed |= final is not daemonset
        return wanted if ds.is_overtaken(daemonset, final) else final

    def _can_surge(self, watcher: RolloutWatcher) -> bool:
        """Only the controller can surge, and it can neither pause nor pass over a node."""
        if not ds.surges(self._target):
            return False
        states = watcher.states(self._goal, 0)
        stuck = states.members[NodeState.STRANDED] | {
            name for name in states.members[NodeState.DOWN] if states.by_node[name].pods
        }
        pace = self._pace
        if pace.in_batches or pace.max_unavailable or pace.max_failed_nodes.value or self.drains or self._rules.done:
            why = "`batches`, `topology_key`, `max_unavailable`, `max_failed_nodes` or an option for canaries is set"
        elif stuck:
            why = f"its controller would stall on {first_few(stuck)}"
        else:
            return True
        self._context.warn(f"{self._ref} has maxSurge, but {why}. Each old pod is stopped before its successor starts.")
        return False

    def _drive(self, watcher: RolloutWatcher, surge: bool) -> None:
        if surge:
            watcher.amend(ds.released(watcher.daemonset))
        states = watcher.settle(watcher.daemonset, self._goal)
        stale = [pod for progress in states.by_node.values() for pod in states.stale_pods(progress)]
        generation = annotation(watcher.daemonset, ds.TEMPLATE_GENERATION)
        # Pods of the same template from before an upgrade of Kubernetes, which the controller would replace.
        earlier_hashes = states.goal.hashes - {states.goal.revision}
        mistaken = [
            pod for pod in watcher.pods.values() if pod.revision in earlier_hashes and pod.generation != generation
        ]
        patch_pods(self._context, self._ref, mistaken, {"labels": {HASH_LABEL: states.goal.revision}})
        # The controller takes these for current, so it would never replace them.
        surge = surge and not any(pod.generation == generation or states.goal.is_template_of(pod) for pod in stale)
        replaceable = (
            states.by_node[name] for name in states.members[NodeState.OLD] | states.members[NodeState.BROKEN]
        )
        if not surge and any(
            not states.goal.is_template_of(pod) for progress in replaceable for pod in progress.pods.values()
        ):
            watcher.amend(ds.held(watcher.daemonset))
        requests = Requests(self._context, self._ref, is_rollback=self._goal.proved)
        limit = self._pace.max_unavailable or ds.unavailability_limit(self._target)
        if self.drains:
            pacer: Pacer = DrainPacer(states, self._pace, self._rules, requests.cordoned())
        else:
            pacer = Pacer(states, self._pace, None if surge else limit, self._rules)
        try:
            with requests.draining(pacer) if self.drains else nullcontext():
                _follow(watcher, pacer, requests)
            if pacer.failed and surge:
                self._context.client.amend(watcher.daemonset, ds.held(watcher.daemonset))
        finally:
            self._watched.note(states, finished=pacer.done)
            for name in states.members[NodeState.FAILED]:
                self._watched.failures.setdefault(name, rows.row(states, states.by_node[name]))
        self._stranded = [
            pod for name in states.members[NodeState.STRANDED] for pod in states.by_node[name].pods.values()
        ]
        look = self._add_logs(states)
        if pacer.failed:
            raise RolloutError(messages.failure_cause(pacer), look)
        self.pause = Pause.of(states, pacer.passed) if pacer.paused else None

    def _add_logs(self, states: NodeStates) -> str | None:
        """Now, because a rollback deletes the pods. Returns the command that shows more."""
        context, look = self._context, None
        shown = ContainerOutput(context.client, context.reader, self._ref).text
        for progress in messages.first_failures(states, _LOGGED_FAILURES):
            if progress.failure and (pod := progress.failure.pod):
                look = look or f"kubectl -n {self._ref.namespace} describe pod {pod.name}"
                if (pod.crash or not pod.symptom) and (log := logs.last_lines(context, self._target, pod, shown)):
                    self._watched.failures[progress.name].setdefault("log", log)
        return look
