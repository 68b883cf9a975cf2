"""What a rollout does on either side of a pause."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from ...._kube.objects import Json, Ref
from ...context import Context
from .. import pod_template
from ..common import logs
from ..common.errors import RolloutError
from .container_output import ContainerOutput
from .driver import Driver, goal_for
from .snapshot import Snapshot


def holds_back(before: Json | None, after: Json) -> bool:
    """Whether there is an old template to pause with."""
    return before is not None and not pod_template.has_template(after, pod_template.template(before))


def check_canary(context: Context, snapshot: Snapshot) -> None:
    """Before anything is written. Otherwise a failing pod would be given a fresh start."""
    live, troubles = snapshot.live or {}, snapshot.canary_troubles
    if (cause := snapshot.first_canary_trouble) is None:
        return
    ref, pod = Ref.of(live), next(pod for pod in snapshot.canary if pod.node == min(troubles))
    failures = context.watched[ref].failures
    failures.update(
        {node: {"node": node, "outcome": "failed", "seconds": 0, "reason": troubles[node]} for node in troubles}
    )
    if log := logs.last_lines(context, live, pod, ContainerOutput(context.client, context.reader, ref).text):
        failures[pod.node]["log"] = log
    raise RolloutError(cause, f"kubectl -n {ref.namespace} describe pod {pod.name}")


def undo_earlier_canaries(context: Context, paused: Json, old_pods: Collection[str]) -> Json:
    """Pods of a manifest that this one has replaced would run on through the pause. Returns the DaemonSet."""
    snapshot = context.reader.snapshot(paused)
    wanted = {*old_pods, *(pod.uid for pod in (*snapshot.canary, *snapshot.current_pods))}
    nodes = frozenset(pod.node for pod in snapshot.pods if pod.uid not in wanted and pod.grace is None)
    if not nodes:
        return paused
    goal = replace(goal_for(context, paused), nodes=nodes, proved=True, restart=False)
    return Driver(context, paused, replace(context.options.pace, soak=0), goal).run(lambda _: paused)
