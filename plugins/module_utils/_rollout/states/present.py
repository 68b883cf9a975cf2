"""`state: present` and `restarted`: plan, and unless it is check mode or nothing is to do, lock and write."""

from __future__ import annotations

from collections.abc import Sequence

from ..._kube.objects import Json, Ref
from ..._manifest.documents import Document
from ..context import Task
from ..execution import removal
from ..execution.apply import Forward, apply_step, recreates
from ..journal.locks import Locks, is_locked
from ..output import messages as outcome
from ..output.messages import Outcome
from ..planning import apply_order as kinds
from ..planning.plan import Plan
from ..planning.planner import make_plan
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.driver import glance
from ..workloads.daemonset.node_states import Fleet, Standing
from ..workloads.fingerprint import PENDING, is_config


def present(task: Task, documents: Sequence[Document]) -> None:
    plan = make_plan(task, documents)
    if task.check_mode or not (plan.writes or _is_unfinished(task, plan)):
        _announce(task, plan)
        fleets = [glance(task, each.live, plan.after(each)) for each in plan.daemonsets]
        if task.check_mode or not any(map(_needs_attention, fleets)):
            _foretell(task, plan, fleets)
            return
    namespaces = [step for step in plan.steps if kinds.is_namespace(step.ref) and step.live is None]
    for step in namespaces:  # the locks live in them
        apply_step(task, step)
    with Locks(task, [each.ref for each in plan.daemonsets]):
        if plan.daemonsets:  # whoever had the locks may have changed everything
            locked, plan = {each.ref for each in plan.daemonsets}, make_plan(task, documents)
            plan.daemonsets = [each for each in plan.daemonsets if each.ref in locked]
        task.changes[:] = [(None, step.after) for step in namespaces if plan.daemonsets]
        _announce(task, plan)
        Forward(task, plan).run()


def _is_unfinished(task: Task, plan: Plan) -> bool:
    return any(
        each.pending or PENDING in each.recorded.inputs.values() or is_locked(task, each.ref)
        for each in plan.daemonsets
    )


def _needs_attention(fleet: Fleet) -> bool:
    return bool(fleet.count(Standing.OLD, Standing.BROKEN, Standing.CHANGING, Standing.FAILED) or fleet.owed)


def _announce(task: Task, plan: Plan) -> None:
    task.changes += [(step.live, step.after) for step in plan.steps]
    task.changes += [(each.live, plan.after(each)) for each in plan.daemonsets]
    for each in plan.daemonsets:
        reasons = plan.decision(each).reasons
        task.outcomes[each.ref] = Outcome(each.ref, reasons)
        if not reasons and (unverified := each.unverified()):
            task.warn(
                f"Could not verify that the pods of {each.ref} have the current {outcome.some(unverified)}, "
                "because there is no earlier record. They are not restarted for that; `state: restarted` makes sure."
            )
        if each.live and task.options.pace.in_batches:
            _warn_of_leaks(
                task, each.ref, each.live, each.predicted, each.recorded.changed(each.inputs, each.inputs_before)
            )


def _warn_of_leaks(task: Task, ref: Ref, live: Json, after: Json, changed: list[Ref]) -> None:
    if in_place := [str(each) for each in changed if is_config(each)]:
        task.warn(
            f"{outcome.some(in_place)} changed in place, so old pods of {ref} can see the new data before their batch. "
            "Only a new name keeps config within a canary."
        )
    if any(ds.pod_spec(live).get(field) != ds.pod_spec(after).get(field) for field in ds.PLACEMENT_FIELDS):
        task.warn(
            f"The node selector, affinity or tolerations of {ref} changed. Nodes that stop matching lose their pods "
            "all at once, and nodes that start matching get new ones, whatever the batches."
        )


def _foretell(task: Task, plan: Plan, fleets: list[Fleet]) -> None:
    task.changed = plan.writes
    if recreates(plan):
        removal.removable(task, [step.live for step in plan.steps if step.live])
    for each, fleet in zip(plan.daemonsets, fleets, strict=True):
        result = task.outcomes[each.ref]
        result.rows = outcome.rows(fleet, foretold=not each.live or bool(result.reasons) or _needs_attention(fleet))
        for row in result.having("unchanged") if recreates(plan) else ():
            row["outcome"] = "updated"
        result.reasons = result.reasons or outcome.standing_reasons(result.rows)
        task.changed |= bool(fleet.count(Standing.OLD, Standing.BROKEN))
        if result.rows or fleet.sees_nodes or each.live:
            for warning in outcome.warnings(result, drain_only=ds.is_drain_only(each.predicted)):
                task.warn(warning)
