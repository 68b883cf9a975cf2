"""`state: present` and `restarted`: plan, and unless it is check mode or nothing is to do, lock and write."""

from __future__ import annotations

from collections.abc import Sequence

from ..._kube.objects import Json, Ref
from ..._manifest.documents import Document
from ..._text import first_few
from ..context import Context
from ..execution import removal
from ..execution.apply import PlanExecutor, recreates
from ..execution.steps import apply_step
from ..journal.locks import Locks, is_locked
from ..output import messages
from ..output.messages import Outcome
from ..planning import apply_order
from ..planning.plan import Plan
from ..planning.planner import make_plan
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.driver import glance
from ..workloads.daemonset.node_states import NodeState, NodeStates
from ..workloads.fingerprint import PENDING, is_config


def present(context: Context, documents: Sequence[Document]) -> None:
    plan = make_plan(context, documents)
    if context.check_mode or not (plan.writes or _is_unfinished(context, plan)):
        _announce(context, plan)
        all_states = [glance(context, each.live, plan.after(each)) for each in plan.daemonsets]
        if context.check_mode or not any(map(_needs_attention, all_states)):
            _foretell(context, plan, all_states)
            return
    namespaces = [step for step in plan.steps if apply_order.is_namespace(step.ref) and step.live is None]
    for step in namespaces:  # the locks live in them
        apply_step(context, step)
    with Locks(context, [each.ref for each in plan.daemonsets]):
        if plan.daemonsets:  # whoever had the locks may have changed everything
            locked, plan = {each.ref for each in plan.daemonsets}, make_plan(context, documents)
            plan.daemonsets = [each for each in plan.daemonsets if each.ref in locked]
        context.changes[:] = [(None, step.after) for step in namespaces if plan.daemonsets]
        _announce(context, plan)
        PlanExecutor(context, plan).run()


def _is_unfinished(context: Context, plan: Plan) -> bool:
    return any(
        each.pending or PENDING in each.recorded.inputs.values() or is_locked(context, each.ref)
        for each in plan.daemonsets
    )


def _needs_attention(states: NodeStates) -> bool:
    return bool(states.count(NodeState.OLD, NodeState.BROKEN, NodeState.CHANGING, NodeState.FAILED) or states.owed)


def _announce(context: Context, plan: Plan) -> None:
    context.changes += [(step.live, step.after) for step in plan.steps]
    context.changes += [(each.live, plan.after(each)) for each in plan.daemonsets]
    for each in plan.daemonsets:
        reasons = plan.decision(each).reasons
        context.outcomes[each.ref] = Outcome(each.ref, reasons)
        if not reasons and (unverified := each.unverified()):
            context.warn(
                f"Could not verify that the pods of {each.ref} have the current {first_few(unverified)}, "
                "because there is no earlier record. They are not restarted for that; `state: restarted` makes sure."
            )
        if each.live and context.options.pace.in_batches:
            _warn_of_leaks(
                context, each.ref, each.live, each.predicted, each.recorded.changed(each.inputs, each.inputs_before)
            )


def _warn_of_leaks(context: Context, ref: Ref, live: Json, after: Json, changed: list[Ref]) -> None:
    if in_place := [str(each) for each in changed if is_config(each)]:
        context.warn(
            f"{first_few(in_place)} changed in place, so old pods of {ref} can see the new data before their batch. "
            "Only a new name keeps config within a canary."
        )
    if any(ds.pod_spec(live).get(field) != ds.pod_spec(after).get(field) for field in ds.PLACEMENT_FIELDS):
        context.warn(
            f"The node selector, affinity or tolerations of {ref} changed. Nodes that stop matching lose their pods "
            "all at once, and nodes that start matching get new ones, whatever the batches."
        )


def _foretell(context: Context, plan: Plan, all_states: list[NodeStates]) -> None:
    context.changed = plan.writes
    if recreates(plan):
        removal.removable(context, [step.live for step in plan.steps if step.live])
    for each, states in zip(plan.daemonsets, all_states, strict=True):
        result = context.outcomes[each.ref]
        foretold = not each.live or bool(result.reasons) or _needs_attention(states)
        result.rows = messages.rows(states, foretold=foretold)
        for row in result.having("unchanged") if recreates(plan) else ():
            row["outcome"] = "updated"
        result.reasons = result.reasons or messages.unprompted_reasons(result.rows)
        context.changed |= bool(states.count(NodeState.OLD, NodeState.BROKEN))
        if result.rows or states.sees_nodes or each.live:
            for warning in messages.warnings(result, drain_only=ds.is_drain_only(each.predicted)):
                context.warn(warning)
