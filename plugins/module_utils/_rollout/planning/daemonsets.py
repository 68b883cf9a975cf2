"""Plans one DaemonSet, or those that a task selects."""

from __future__ import annotations

from dataclasses import replace

from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref, dig
from ..context import Context
from ..journal import store
from ..journal.state import Journal
from ..workloads import pod_template
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.kind import DaemonSet
from ..workloads.daemonset.pause import manifest_digest
from ..workloads.daemonset.snapshot import Snapshot
from . import canaries, refusals
from .inputs import plan_inputs
from .isolation import isolated, with_present_copies
from .plan import Plan
from .steps import predict_anew
from .workload_plan import DaemonSetPlan


def plan_selected(context: Context, plan: Plan) -> list[DaemonSetPlan]:
    selection = context.options.selection
    found = context.reader.daemonsets(selection)
    if found:
        return [plan_daemonset(context, plan, None, live) for live in found]
    if selection.name:  # a run may have been killed between removing it and installing it again
        ref = ds.ref(selection.namespace, selection.name)
        pending = context.reader.if_allowed(lambda: store.read(context.client, ref, only_pending=True))
        if pending and (before := pending.entries[ref].before) and pending.entries[ref].is_ours(None):
            return [plan_daemonset(context, plan, before, None)]
    wanted = f"named {selection.name}" if selection.name else f"with the labels {selection.label_selector}"
    raise UpkeepError(f"There is no DaemonSet {wanted} in namespace {selection.namespace}.")


def plan_daemonset(context: Context, plan: Plan, manifest: Json | None, live: Json | None) -> DaemonSetPlan:
    ref = Ref.of(manifest or live or {})
    refusals.check_owner(live)
    pending = plan.release.pending_for(ref) if plan.release else None
    pending = pending or context.reader.if_allowed(lambda: store.read(context.client, ref, only_pending=True))
    if not (pending and dig(live, "metadata", "finalizers") == ["orphan"]):  # left by a run killed while it adopted
        refusals.check_not_deleted(live)
    previous = live or (pending.entries[ref].before if pending and ref in pending.entries else None)
    snapshot = context.reader.snapshot(live, shares_list=not context.changed)
    _check_successors(snapshot)
    if snapshot.pause and context.options.state != "rolled_back":
        canaries.check_source(snapshot, has_manifest=manifest is not None)
        canary = _plan_from(context, plan, manifest, snapshot, snapshot.unpaused or previous, pending)
        if planned := canaries.for_paused_canary(context, plan, canary):
            return planned
    return _plan_from(context, plan, manifest, snapshot, previous, pending)


def _plan_from(
    context: Context,
    plan: Plan,
    manifest: Json | None,
    snapshot: Snapshot,
    previous: Json | None,
    pending: Journal | None,
) -> DaemonSetPlan:
    live, pause = snapshot.live, snapshot.pause if previous is snapshot.unpaused else None
    desired = manifest and with_present_copies(plan, DaemonSet().completed(manifest, previous), previous)
    predicted = ds.unpaused(_predict_daemonset(context, desired, live) if desired else ds.released(previous or {}))
    if pause and previous and desired and pause.manifest == manifest_digest(desired):
        # Without a dry run, the prediction lacks the server's defaults.
        predicted = pod_template.with_template(predicted, pod_template.template(previous))
    refusals.check_strategy(predicted, previous, context.options)

    inputs = plan_inputs(context, plan, predicted, live, previous, pending)
    snapshot = replace(snapshot, inputs=inputs.now, key=inputs.stored_key)
    recorded = inputs.recorded.updated(snapshot.picked_up)
    planned = DaemonSetPlan(
        desired, snapshot, previous, predicted, recorded, inputs.after, inputs.before, pending, inputs.key_is_new
    )
    return isolated(context, plan, replace(planned, pause=pause))


def _predict_daemonset(context: Context, desired: Json, live: Json | None) -> Json:
    refusals.check_selector(desired, live, context.options)
    if refusals.selector_changed(desired, live):
        return predict_anew(context, desired)
    predicted = context.applier.predict(desired, live)
    return ds.released(predicted, dig(desired, "spec", "updateStrategy", "type"))


def _check_successors(snapshot: Snapshot) -> None:
    live, misplaced = snapshot.live, dig(snapshot.live, "status", "numberMisscheduled") or 0
    if live and snapshot.nodes is None and misplaced > sum(pod.cut_off for pod in snapshot.pods):
        raise UpkeepError(
            f"{Ref.of(live)} has {misplaced} pod(s) on nodes that would get no new one. This user may not read nodes, "
            "so it cannot tell which to spare. Grant get, list and watch on nodes."
        )
