"""Leaves a release that Helm 4 installed so that a plain `helm upgrade` can take it back."""

from __future__ import annotations

from ..._kube import helm_fields
from ..._kube.client import ApiError
from ..._kube.objects import Ref
from ..context import Context
from ..planning.plan import Plan
from ..release import marks

_CONFLICT_TRIES = 10


def give_fields_to_helm(context: Context, plan: Plan) -> None:
    lives = {**{step.ref: step.live for step in plan.steps}, **{each.ref: each.live for each in plan.workloads}}
    if not (plan.release and any(map(helm_fields.is_applied_by_helm, lives.values()))):
        return
    written = {*(step.ref for step in plan.steps if step.changes), *(each.ref for each in plan.workloads)}
    for ref, live in lives.items():
        is_charts = marks.helm_release_of(plan.release.manifests.get(ref)) == plan.release.ref
        if is_charts and (ref in written or (live and helm_fields.given_to_helm(live))):
            _give(context, ref)


def _give(context: Context, ref: Ref) -> None:
    for _ in range(_CONFLICT_TRIES):
        live = context.client.get(ref)
        if not (live and (owners := helm_fields.given_to_helm(live))):
            return
        try:
            metadata = {"resourceVersion": live["metadata"]["resourceVersion"], "managedFields": owners}
            context.client.patch(ref, {"metadata": metadata})
            return
        except ApiError as error:
            if error.status != 409:
                break
    context.warn(f"Could not give the fields of {ref} back to Helm. `helm upgrade` may need --force-conflicts.")
