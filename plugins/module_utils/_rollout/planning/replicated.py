"""Plans one Deployment, StatefulSet or Job of a release."""

from __future__ import annotations

from dataclasses import replace

from ..._errors import UpkeepError
from ..._kube.client import ApiError
from ..._kube.objects import Json, Ref, dig, merge_patch
from ..context import Context
from ..workloads import copies, pod_template
from ..workloads.fingerprint import Fingerprint
from ..workloads.kinds import replicated_kind
from ..workloads.replicated import replicas
from ..workloads.replicated.job import expires
from . import refusals
from .inputs import plan_inputs
from .isolation import isolated, with_present_copies
from .plan import Plan
from .release_plan import ReleasePlan
from .steps import predict_anew
from .workload_plan import ReplicatedPlan


def plan_replicated(
    context: Context, plan: Plan, release: ReleasePlan, manifest: Json | None, live: Json | None
) -> ReplicatedPlan | None:
    """None for a Job that has run with this template and config, and is gone by its TTL."""
    ref = Ref.of(manifest or live or {})
    kind = replicated_kind(ref)
    refusals.check_owner(live)
    refusals.check_not_deleted(live)
    keeps_replicas = bool(manifest and _keeps_replicas(context, release, manifest, live))
    desired = manifest and kind.completed(replicas.as_in(manifest, live) if keeps_replicas else manifest, live)
    desired = desired and with_present_copies(plan, desired, live)
    # Only a manifest can mean a Deployment to be paused.
    staged = kind.is_staged(manifest or merge_patch(live, {"spec": {"paused": None}}), context.options)
    predicted = _predict(context, desired, live) if desired else live or {}
    pending = release.pending_for(ref)
    inputs = plan_inputs(context, plan, predicted, live, live, pending)
    snapshot = replace(context.reader.replicated(ref, live), inputs=inputs.now, key=inputs.stored_key)
    recorded = inputs.recorded.updated(snapshot.picked_up)
    planned = ReplicatedPlan(
        desired, snapshot, live, predicted, recorded, inputs.after, inputs.before, pending, inputs.key_is_new
    )
    planned.staged, planned.keeps_replicas = staged, keeps_replicas
    if _has_expired(release, planned):
        return None
    planned = isolated(context, plan, planned)
    if live and (refusal := kind.refusal(live, plan.after(planned), staged=staged)):
        raise UpkeepError(f"{ref} {refusal}.")
    return planned


def _has_expired(release: ReleasePlan, job: ReplicatedPlan) -> bool:
    earlier = release.history.manifests.get(job.ref)
    if job.live or not (earlier and expires(earlier)) or earlier["spec"] != release.manifests[job.ref]["spec"]:
        return False
    as_it_ran = pod_template.marked(earlier, release.history.jobs.get(str(job.ref)), None)
    ran_with = Fingerprint.read(as_it_ran, job.recorded.key)
    by_original = {copies.original_of(ref): value for ref, value in ran_with.inputs.items()}
    return not replace(ran_with, inputs=by_original).changed(job.inputs, job.inputs_before)


def _predict(context: Context, desired: Json, live: Json | None) -> Json:
    ref = Ref.of(desired)
    kind = replicated_kind(ref)
    try:
        return context.applier.predict(desired, live)
    except ApiError as error:
        if not (live and error.status == 422):
            raise
        if kind.runs_to_end:
            return kind.at_rest(predict_anew(context, desired))
        if refusal := kind.refusal(live, desired, staged=True):
            raise UpkeepError(f"{ref} {refusal}.") from None
        raise


def _keeps_replicas(context: Context, release: ReleasePlan, manifest: Json, live: Json | None) -> bool:
    ref, found = Ref.of(manifest), replicas.of(live)
    if found is None:
        return False
    if _is_autoscaled(context, release, ref, ask_cluster=found != replicas.of(manifest)):
        return True
    pending = release.pending_for(ref)
    if pending and found in pending.entry.shared.get("replicas", ()):
        return False
    earlier, is_rollback = release.history.manifests.get(ref), release.returns_to is not None
    is_kept = replicas.are_kept(manifest, live, earlier, is_rollback=is_rollback)
    if is_kept and replicas.of(manifest) not in (None, found):
        context.warn(
            f"{ref} keeps the {found} replicas that someone else has scaled it to; the manifest has "
            f"{replicas.of(manifest)}. Scale it with kubectl, or change the number in the manifest."
        )
    return is_kept


def _is_autoscaled(context: Context, release: ReleasePlan, ref: Ref, *, ask_cluster: bool) -> bool:
    kind = "HorizontalPodAutoscaler"
    scalers = [body for each, body in release.manifests.items() if (each.kind, each.namespace) == (kind, ref.namespace)]
    if ask_cluster:
        found = context.reader.if_allowed(lambda: context.client.list("autoscaling/v1", kind, ref.namespace)) or ()
        dropped = {each.name for each in release.dropped if (each.kind, each.namespace) == (kind, ref.namespace)}
        scalers += [each for each in found if each["metadata"]["name"] not in dropped]
    targets = (dig(each, "spec", "scaleTargetRef") or {} for each in scalers)
    return any((target.get("kind"), target.get("name")) == (ref.kind, ref.name) for target in targets)
