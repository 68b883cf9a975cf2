"""Brings one DaemonSet's pods to its template, forwards or back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ...._errors import UpkeepError
from ...._kube.client import ApiError, concurrently
from ...._kube.objects import Json, Ref, annotation, dig
from ...context import Task
from ...options import Pace
from ...output import messages as outcome
from ...reader import pods_of
from ..pod import GENERATION_LABEL, Pod
from . import spec as ds
from .node_states import Fleet, Goal, Standing
from .pacing import Pacer
from .watcher import RetargetedError, Scene

_LOGGED_FAILURES = 3
_LOG_LINES = 25
_LOG_CHARACTERS = 3000
_RETARGETS = 5


class RolloutError(UpkeepError):
    """The message reads on from "failed to roll out: "."""

    def __init__(self, cause: str, look: str | None = None) -> None:
        super().__init__(cause)
        self.look = look


def goal_for(task: Task, daemonset: Json) -> Goal:
    """Without the UID and the revision, which only the cluster can give."""
    options = task.options
    return Goal(
        uid=dig(daemonset, "metadata", "uid") or "",
        revision="",
        pod_spec=ds.pod_spec(daemonset),
        min_ready=daemonset["spec"].get("minReadySeconds") or 0,
        project_labels=task.reader.project_labels(daemonset["metadata"]["namespace"]),
        max_pod_failures=options.pace.max_pod_failures,
        nodes=options.nodes,
        replace=options.strategy != "stage" and (options.nodes is not None or not ds.is_drain_only(daemonset)),
        restart=options.state == "restarted" and options.nodes is not None,
    )


def glance(task: Task, live: Json | None, after: Json) -> Fleet:
    """The nodes as they stand against `after`, with no watch and no write."""
    same_template = live is not None and ds.template(live) == ds.template(after)
    goal = replace(
        goal_for(task, after),
        uid=dig(live, "metadata", "uid") or "",
        revision=(task.reader.revision(live) if live and same_template else "") or "not made yet",
    )
    pods: list[Pod] = task.reader.list(pods_of(live)) if live else []
    return Fleet(goal, task.reader.nodes, pods, dig(live, "status", "desiredNumberScheduled") or 0, task.now())


class Driver:
    """`rows`, `culprits` and `earlier` stay readable after a failure."""

    def __init__(self, task: Task, target: Json, pace: Pace, spared: frozenset[str] = frozenset()) -> None:
        self._task, self._target, self._pace, self._ref = task, target, pace, Ref.of(target)
        self._goal = replace(goal_for(task, target), spared=spared)
        self.rows: list[Json] = []
        self.culprits: set[str] = set()
        self.earlier: frozenset[str] = frozenset()
        self._stranded: list[Pod] = []

    def run(self, write: Callable[[bool], Json]) -> Json:
        """`write` puts the DaemonSet in the cluster, held if it is told so. Returns it as it is in the end."""
        with Scene(self._task, self._target) as scene:
            self.earlier = scene.earlier
            surge = self._can_surge(scene)
            rolls_itself = ds.strategy(self._target) == ds.ROLLING_UPDATE
            scene.daemonset = write(rolls_itself and not surge and bool(scene.pods))
            for _ in range(_RETARGETS):
                try:
                    self._drive(scene, surge)
                    return scene.daemonset
                except RetargetedError:
                    continue
        raise RolloutError("its image trigger keeps changing the image")

    def release(self, daemonset: Json, fingerprint: str | None) -> Json:
        """Gives the user's strategy back, and records the fingerprint."""
        client = self._task.client
        if ds.is_held(daemonset):
            # The controller would delete these, and make no successor. It goes by this label; we go by the hash.
            label = {"metadata": {"labels": {GENERATION_LABEL: annotation(daemonset, ds.TEMPLATE_GENERATION)}}}
            concurrently(lambda pod: client.patch(self._pod_ref(pod), label), self._stranded)
        final = client.amend(daemonset, ds.marked(ds.released(daemonset, ds.strategy(self._target)), fingerprint, None))
        self._task.changed |= final is not daemonset
        return final

    def _can_surge(self, scene: Scene) -> bool:
        """Only the controller can surge, and it can neither pause nor pass over a node."""
        if not ds.surges(self._target):
            return False
        fleet = scene.fleet(self._goal, 0)
        stuck = fleet.members[Standing.STRANDED] | {
            name for name in fleet.members[Standing.DOWN] if fleet.slots[name].pods
        }
        if self._pace.in_batches or self._pace.max_unavailable or self._pace.max_failed_nodes.value:
            why = "`batches`, `topology_key`, `max_unavailable` or `max_failed_nodes` is set"
        elif stuck:
            why = f"its controller would stall on {outcome.some(stuck)}"
        else:
            return True
        self._task.warn(f"{self._ref} has maxSurge, but {why}. Each old pod is stopped before its successor starts.")
        return False

    def _drive(self, scene: Scene, surge: bool) -> None:
        client = self._task.client
        if surge:
            scene.daemonset = client.amend(scene.daemonset, ds.released(scene.daemonset))
        fleet = scene.settle(scene.daemonset, self._goal)
        stale = [pod for slot in fleet.slots.values() for pod in fleet.stale_pods(slot)]
        generation = annotation(scene.daemonset, ds.TEMPLATE_GENERATION)
        # The controller takes these for current, so it would never replace them.
        surge = surge and not any(pod.generation == generation or pod.revision == fleet.goal.revision for pod in stale)
        replaceable = (fleet.slots[name] for name in fleet.members[Standing.OLD] | fleet.members[Standing.BROKEN])
        if not surge and any(pod.revision != fleet.goal.revision for slot in replaceable for pod in slot.pods.values()):
            scene.daemonset = client.amend(scene.daemonset, ds.held(scene.daemonset))
        limit = self._pace.max_unavailable or ds.unavailability_limit(self._target)
        pacer = Pacer(fleet, self._pace, None if surge else limit)
        try:
            scene.drive(pacer)
            if pacer.failed and surge:
                client.amend(scene.daemonset, ds.held(scene.daemonset))
        finally:
            self.rows = outcome.rows(fleet, aborted=not pacer.done)
            self.culprits = fleet.members[Standing.FAILED]
        self._stranded = [pod for name in fleet.members[Standing.STRANDED] for pod in fleet.slots[name].pods.values()]
        look = self._add_logs(fleet)
        if pacer.failed:
            raise RolloutError(outcome.failure_cause(pacer), look)

    def _add_logs(self, fleet: Fleet) -> str | None:
        """Now, because a rollback deletes the pods. Returns the command that shows more."""
        rows, look = {row["node"]: row for row in self.rows}, None
        for slot in outcome.first_failures(fleet, _LOGGED_FAILURES):
            if slot.failure and (pod := slot.failure.pod):
                look = look or f"kubectl -n {self._ref.namespace} describe pod {pod.name}"
                if (pod.crash or not pod.symptom) and (log := self._log(pod)):
                    rows[slot.name]["log"] = log
        return look

    def _log(self, pod: Pod) -> str:
        container = pod.crash.container if pod.crash else ds.pod_spec(self._target)["containers"][0]["name"]
        text = self._read_log(pod, container, previous=None)
        if pod.crash:  # read last, because the container may have restarted at any moment
            text = self._read_log(pod, container, previous="true") or text
        return self._task.reader.secrets.struck_from(text).rstrip()[-_LOG_CHARACTERS:]

    def _read_log(self, pod: Pod, container: str, previous: str | None) -> str:
        client, query = self._task.client, {"tailLines": _LOG_LINES, "limitBytes": 2**20}
        try:
            text = client.text(
                client.path(self._pod_ref(pod)) + "/log", container=container, previous=previous, **query
            )
        except ApiError as error:
            if error.status == 403:
                self._task.warn("This user may not read pod logs, so a failure comes without one.")
            return ""
        return "" if text.startswith("unable to retrieve container logs") else text

    def _pod_ref(self, pod: Pod) -> Ref:
        return Ref("v1", "Pod", pod.name, self._ref.namespace)
