"""Plans what the options for canaries need, and refuses what they cannot do."""

from __future__ import annotations

from dataclasses import replace

from ..._errors import UpkeepError
from ..._kube.client import ApiError
from ..._kube.objects import Ref
from ..._maintenance.reads import list_budgets, pods_on
from ..._text import first_few
from ..context import Context
from ..workloads import copies
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.snapshot import Snapshot
from ..workloads.fingerprint import reloads_in_place, uses
from . import refusals
from .plan import Plan
from .workload_plan import DaemonSetPlan


def check_source(snapshot: Snapshot, *, has_manifest: bool) -> None:
    """A task that only names a DaemonSet must not promote someone's canary."""
    if snapshot.pause and snapshot.pause.manifest and not has_manifest:
        raise UpkeepError(
            f"{Ref.of(snapshot.live or {})} is paused, since {snapshot.pause.since}. Go on with the task that has its "
            "manifest, or call it off with `state: rolled_back`."
        )


def for_paused_canary(context: Context, plan: Plan, planned: DaemonSetPlan) -> DaemonSetPlan | None:
    """`planned` starts from the canary's template. None if the task is for something else, or must begin anew."""
    snapshot, pause, ref, wanted = planned.snapshot, planned.pause, planned.ref, context.options.pause_after
    if pause is None or planned.decide(context.options, plan.timestamp).reasons:
        return None
    lost = first_few(pause.lost(snapshot.canary))
    if not snapshot.canary and wanted is None:
        raise UpkeepError(
            f"The canary of {ref} is gone from {lost}, so nothing was promoted. Run the task with `pause_after` for a "
            "new one, or call it off with `state: rolled_back`."
        )
    if lost:
        context.warn(f"The canary of {ref} has lost its pod on {lost} during the pause.")
    if not snapshot.canary:
        return None
    stays = wanted is not None and wanted <= pause.batches and ds.is_held(snapshot.live) == ds.was_held(snapshot.live)
    return replace(planned, stays_paused=stays, is_promoted=not stays)


def plan_canaries(context: Context, plan: Plan) -> None:
    options = context.options
    if selector := options.pace.canary_selector:
        plan.canary_nodes = _select_nodes(context, plan, selector)
    if options.pause_after:
        _check_pause(context, plan)
    if options.drain:
        _check_drain(context, plan)


def _select_nodes(context: Context, plan: Plan, selector: str) -> frozenset[str]:
    try:
        selected = frozenset(node["metadata"]["name"] for node in context.client.list("v1", "Node", None, selector))
    except ApiError as error:
        raise UpkeepError(f"`canary_selector` is {selector!r}. {error.message}") from None
    if not selected:
        raise UpkeepError(f"`canary_selector` is {selector!r}, which matches no node.")
    ready = {node.name for node in context.reader.nodes or () if node.ready}
    for each in (each for each in plan.daemonsets if plan.decision(each).reasons):
        places = {pod.node for pod in each.snapshot.pods} & ready & (context.options.nodes or ready)
        if places and places.isdisjoint(selected):
            raise UpkeepError(
                f"`canary_selector` matches {first_few(selected)}, but no Ready node among them has a pod of "
                f"{each.ref} for this task to replace."
            )
    return selected


def _check_pause(context: Context, plan: Plan) -> None:
    if not plan.daemonsets:
        raise UpkeepError("`pause_after` counts the batches of a DaemonSet, and this task has none.")
    written = {
        step.ref for step in plan.steps if step.changes and not (step.is_deferred or reloads_in_place(step.after))
    }
    for each in plan.daemonsets:
        if (before := each.way_back) is None:
            context.warn(f"{each.ref} is not paused: on a first install, every node gets its pod at once.")
        elif refusals.selector_changed(each.predicted, before):
            raise UpkeepError(
                f"`pause_after` cannot keep the old template of {each.ref}, because its selector changes."
            )
        elif ds.is_drain_only(each.predicted) and not (context.options.drain or context.options.nodes):
            raise UpkeepError(f"`pause_after` needs `drain` for {each.ref}, which is drain-only.")
        elif in_place := [use.ref for use in uses(before) if use.ref in written and not copies.is_copy(use.ref)]:
            way_out = "give the new data a new name" if context.options.isolate_config else "set `isolate_config: true`"
            raise UpkeepError(
                f"`pause_after` cannot hold back {first_few(in_place)}, which would change in place under the old "
                f"pods of {each.ref}. To contain it, {way_out}."
            )


def _check_drain(context: Context, plan: Plan) -> None:
    if context.options.state != "rolled_back" and not any(ds.is_drain_only(each.predicted) for each in plan.daemonsets):
        raise UpkeepError(
            "`drain` is for drain-only DaemonSets, and this task has none. Give the DaemonSet the annotation "
            "upkeep.cluster/replace: drained, and the update strategy OnDelete."
        )
    try:
        for node in context.client.list("v1", "Node")[:1]:
            pods_on(context.client, node["metadata"]["name"])
        list_budgets(context.client)
    except ApiError as error:
        raise UpkeepError(f"`drain` needs the rights of examples/rbac/drain.yaml. {error.message}") from None
