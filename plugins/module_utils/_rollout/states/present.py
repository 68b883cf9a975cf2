"""`state: present` and `restarted`: plan, and unless it is check mode or nothing is to do, lock and write."""

from __future__ import annotations

from collections.abc import Sequence

from ..._errors import UpkeepError
from ..._kube.objects import Ref
from ..._manifest.documents import Document
from .. import checks
from ..context import Context
from ..execution import prune, removal
from ..execution.apply import PlanExecutor
from ..execution.steps import apply_step
from ..journal.locks import is_locked, locked
from ..output.result import Outcome
from ..planning import apply_order
from ..planning.plan import Plan
from ..planning.planner import make_plan
from ..planning.release import runs_to_end
from ..verdict.goal import TaskGoal
from ..verdict.judge import LastRead, Verdict, judge
from ..workloads.daemonset import spec as ds
from ..workloads.drivers import previews


def present(context: Context, documents: Sequence[Document]) -> Plan:
    plan = make_plan(context, documents)
    if context.check_mode:
        checks.verify(context, (each.ref for each in plan.workloads))
        _announce(context, plan)
        _foretell(context, plan)
        return plan
    if not (plan.writes or _is_unfinished(context, plan)) and (verdict := _judge_as_read(context, plan)).ok:
        _announce(context, plan)
        for ref, each in verdict.workloads.items():
            each.fill(context.outcomes[ref])
        context.paused = plan.stays_paused
        if plan.release and not context.paused:
            prune.tell_of_spared(context, plan.release.pruning)
    else:
        plan = _write(context, plan, documents)
    for preview in previews(context, plan):
        preview.warn_of_outcome()
    return plan


def _write(context: Context, plan: Plan, documents: Sequence[Document]) -> Plan:
    checks.verify(context, (each.ref for each in plan.workloads))
    namespaces = [step for step in plan.steps if apply_order.is_namespace(step.ref) and step.live is None]
    for step in namespaces:  # the locks live in them
        apply_step(context, step)
    owners = _lock_owners(plan)
    with locked(context, owners):
        if owners:  # whoever had the locks may have changed everything
            context.reader.forget_nodes()
            plan = make_plan(context, documents)
            if plan.release and not _lock_owners(plan) <= owners:
                raise UpkeepError(f"Another run has changed {plan.release.ref} meanwhile. Run this task again.")
            plan.daemonsets = [each for each in plan.daemonsets if each.ref in owners]
        context.changes[:] = [(None, step.after) for step in namespaces if owners]
        _announce(context, plan)
        PlanExecutor(context, plan).run()
    return plan


def _lock_owners(plan: Plan) -> set[Ref]:
    """A task without `release` may act on a release's DaemonSet, so each has its own lock too."""
    owners = {each.ref for each in plan.daemonsets}
    if release := plan.release:
        earlier = [*map(Ref.of, release.pruning.removable), *(release.pending.entries if release.pending else ())]
        owners |= {release.ref, *filter(ds.is_daemonset_ref, earlier)}
    return owners


def _is_unfinished(context: Context, plan: Plan) -> bool:
    has_traces = any(each.pending or each.recorded.pending for each in plan.workloads)
    has_traces = not plan.stays_paused and (has_traces or bool(plan.release and plan.release.has_traces))
    return has_traces or any(is_locked(context, owner) for owner in _lock_owners(plan))


def _judge_as_read(context: Context, plan: Plan) -> Verdict:
    """With nothing to write, the plan's own read is the last."""
    goal = TaskGoal({each.ref: each.goal for each in previews(context, plan)})
    return judge(LastRead({each.ref: each.snapshot for each in plan.workloads}), {}, goal)


def _announce(context: Context, plan: Plan) -> None:
    steps = plan.steps_before_a_pause if plan.stays_paused else [*plan.steps, *plan.hooks]
    context.changes += [(step.live, step.after) for step in steps]
    for preview in previews(context, plan):
        preview.announce()
    for ref in plan.release.expired if plan.release else ():
        context.outcomes[ref] = Outcome(ref, [])


def _foretell(context: Context, plan: Plan) -> None:
    context.changed = plan.writes
    if plan.recreates:
        lives = [*(step.live for step in plan.steps), *(each.live for each in plan.daemonsets)]
        removal.removable(context, [live for live in lives if live])
    for preview in previews(context, plan):
        preview.foretell()
    if (release := plan.release) and not context.paused:
        for ref in filter(runs_to_end, (step.ref for step in plan.hooks)):
            context.outcomes[ref] = Outcome(ref, [f"{release.phase} hook"], state="updated")
        context.revision, context.pruned = release.revision, [Ref.of(live) for live in release.pruning.removable]
        context.changes += [(live, None) for live in release.pruning.removable]
        prune.tell_of_spared(context, release.pruning)
