"""`state: present` and `restarted`: plan, and unless it is check mode or nothing is to do, lock and write."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._kube.objects import Json, Ref
from ..._manifest.documents import Document
from ..._text import first_few
from ..context import Context
from ..execution import removal
from ..execution.apply import PlanExecutor
from ..execution.steps import apply_step
from ..journal.locks import is_locked, locked
from ..output import messages
from ..output.result import Outcome
from ..planning import apply_order
from ..planning.plan import DaemonSetPlan, Plan
from ..planning.planner import make_plan
from ..verdict import rows
from ..verdict.daemonset import node_states
from ..verdict.goal import DaemonSetGoal, TaskGoal
from ..verdict.judge import LastRead, Verdict, judge
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.driver import goal_for
from ..workloads.daemonset.node_states import NodeState
from ..workloads.fingerprint import uses
from ..workloads.references import is_config


def present(context: Context, documents: Sequence[Document]) -> None:
    plan = make_plan(context, documents)
    if context.check_mode:
        _announce(context, plan)
        _foretell(context, plan)
        return
    if not (plan.writes or _is_unfinished(context, plan)) and (verdict := _judge_as_read(context, plan)).ok:
        _announce(context, plan)
        for each in plan.daemonsets:
            context.outcomes[each.ref].rows = verdict.daemonsets[each.ref].rows
            _warn_of_nodes(context, each)
        return
    namespaces = [step for step in plan.steps if apply_order.is_namespace(step.ref) and step.live is None]
    for step in namespaces:  # the locks live in them
        apply_step(context, step)
    with locked(context, [each.ref for each in plan.daemonsets]):
        if plan.daemonsets:  # whoever had the locks may have changed everything
            context.reader.forget_nodes()
            ours, plan = {each.ref for each in plan.daemonsets}, make_plan(context, documents)
            plan.daemonsets = [each for each in plan.daemonsets if each.ref in ours]
        context.changes[:] = [(None, step.after) for step in namespaces if plan.daemonsets]
        _announce(context, plan)
        PlanExecutor(context, plan).run()


def _is_unfinished(context: Context, plan: Plan) -> bool:
    return any(each.pending or each.recorded.pending or is_locked(context, each.ref) for each in plan.daemonsets)


def _judge_as_read(context: Context, plan: Plan) -> Verdict:
    """With nothing to write, the plan's own read is the last."""
    goal = TaskGoal({each.ref: DaemonSetGoal(goal_for(context, each.predicted)) for each in plan.daemonsets})
    return judge(LastRead({each.ref: each.snapshot for each in plan.daemonsets}), {}, goal)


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
    in_use = {use.ref for use in uses(live)}
    if in_place := [str(each) for each in changed if is_config(each) and each in in_use]:
        context.warn(
            f"{first_few(in_place)} changed in place, so old pods of {ref} can see the new data before their batch. "
            "Only a new name keeps config within a canary."
        )
    if any(ds.pod_spec(live).get(field) != ds.pod_spec(after).get(field) for field in ds.PLACEMENT_FIELDS):
        context.warn(
            f"The node selector, affinity or tolerations of {ref} changed. Nodes that stop matching lose their pods "
            "all at once, and nodes that start matching get new ones, whatever the batches."
        )


def _foretell(context: Context, plan: Plan) -> None:
    context.changed = plan.writes
    if plan.recreates:
        lives = [*(step.live for step in plan.steps), *(each.live for each in plan.daemonsets)]
        removal.removable(context, [live for live in lives if live])
    for each in plan.daemonsets:
        result, after = context.outcomes[each.ref], plan.after(each)
        outdated = frozenset(pod.uid for pod in each.exposed(each.snapshot))
        goal = replace(goal_for(context, after), unproved=each.unproved, outdated=outdated)
        states = node_states(each.snapshot, goal, template=ds.template(after))
        stale = states.count(NodeState.OLD, NodeState.BROKEN)
        result.rows = rows.rows(states, foretold=bool(not each.live or result.reasons or stale or states.owed))
        for row in result.having("unchanged") if plan.recreates else ():
            row["outcome"] = "updated"
        result.reasons = result.reasons or messages.unprompted_reasons(result.rows)
        context.changed |= bool(stale)
        if result.rows or states.sees_nodes or each.live:
            _warn_of_nodes(context, each)


def _warn_of_nodes(context: Context, daemonset: DaemonSetPlan) -> None:
    for warning in messages.warnings(context.outcomes[daemonset.ref], drain_only=ds.is_drain_only(daemonset.predicted)):
        context.warn(warning)
