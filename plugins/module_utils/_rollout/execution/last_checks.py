"""The checks of a task that has changed something, but has had no batch of new DaemonSet pods."""

from __future__ import annotations

from ..._checks.check import Scope, Target
from ..._errors import UpkeepError
from .. import checks
from ..context import Context
from ..planning.plan import Plan
from ..workloads.daemonset import spec as ds


def check_once(context: Context, plan: Plan) -> None:
    """`http` is for the pods of its DaemonSets or, if it has none, for those of its other workloads."""
    if context.checks or not context.options.checks or not (context.changed or plan.writes or plan.pending):
        return
    snapshots = {each.ref: context.reader.workload(each.ref) for each in plan.workloads}
    pods = [(ref, pod) for ref, snapshot in snapshots.items() for pod in snapshot.current_pods if pod.ready]
    asked = [(ref, pod) for ref, pod in pods if ds.is_daemonset_ref(ref) or not plan.daemonsets]
    if plan.daemonsets and not asked:
        context.warn("The checks were not made, because no pod of the task's DaemonSets runs what it declares.")
        return
    scope = Scope(
        sorted({pod.node for _, pod in pods}),
        sorted(pod.name for _, pod in pods),
        [Target(ref.namespace or "", pod.name, pod.node) for ref, pod in asked],
    )
    subject = f"{plan.release.ref.namespace}/{plan.release.ref.name}" if plan.release else "the task"
    if failure := checks.first_failure(context, subject, None, scope):
        raise UpkeepError(f"The rollout failed: {failure.cause}.")
