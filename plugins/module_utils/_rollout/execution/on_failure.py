"""After a failed rollout: rolls back where it may, and says what state is left."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._errors import UpkeepError
from ..._kube.objects import dig
from ..._text import first_few
from ..context import Context
from ..last_read import conclude
from ..options import ALL, Amount, Pace
from ..output import messages
from ..planning import apply_order
from ..planning.plan import DaemonSetPlan, Plan
from ..verdict.goal import TaskGoal
from ..verdict.judge import Verdict
from ..workloads.daemonset.driver import RolloutError
from ..workloads.daemonset.rollout import Rollout
from .journal_writer import JournalWriter
from .undo import Undo

_ROLLBACK_SOAK = 2


def handle_failure(
    context: Context,
    plan: Plan,
    writer: JournalWriter,
    rollouts: Sequence[Rollout],
    error: UpkeepError,
    failed: Rollout | None,
) -> UpkeepError:
    headline = f"{failed.ref} failed to roll out: {error.message.rstrip('.')}." if failed else error.message
    stopped, verdict = f"Stopped after {context.now() - context.started:.0f} s.", None
    try:
        if done := _why_no_rollback(context, writer):
            for rollout in rollouts:
                rollout.hold_again()
        else:
            verdict, done = _roll_back(context, plan, writer, rollouts)
    except UpkeepError as second:
        done = f"The rollback failed too: {second.message.rstrip('.')}. The next run finishes or undoes it."
    try:
        goal = TaskGoal({rollout.ref: rollout.goal for rollout in rollouts})
        left = (verdict or conclude(context, goal, {})).left
    except UpkeepError:
        left = ["The API server gave no answer, so what is left is unknown. A DaemonSet may be left OnDelete."]
        for rollout in rollouts:
            context.outcomes[rollout.ref].rows = list(context.watched[rollout.ref].failures.values())
    rolled_back = bool(verdict and verdict.rolled_back)
    result = context.outcomes[failed.ref] if failed else None
    look = error.look if isinstance(error, RolloutError) and not rolled_back else None
    message = messages.failure_message(headline, [f"{stopped} {done}", *left], result, look)
    return UpkeepError(message, rolled_back=rolled_back)


def _why_no_rollback(context: Context, writer: JournalWriter) -> str:
    if not writer.journals:
        return "This task changed no template or config, so there was nothing to roll back."
    if not any(journal.entry.before for journal in writer.journals.values()):
        return "A first install is not rolled back: it is left for inspection."
    if not context.options.rollback:
        return "Nothing was rolled back (rollback: false). Fix the cause and run again, or use `state: rolled_back`."
    return ""


def _roll_back(context: Context, plan: Plan, writer: JournalWriter, rollouts: Sequence[Rollout]) -> tuple[Verdict, str]:
    context.progress("rolling back")
    context.kept = []
    undo = Undo(context, writer.entries, list(writer.journals.values()))
    verdict = undo.run(
        paces={rollout.ref: _rollback_pace(context.options.pace, rollout.plan) for rollout in rollouts},
        reached={rollout.ref for rollout in rollouts if rollout.is_reached or rollout.plan.pending},
        others={rollout.ref: rollout.goal for rollout in rollouts},
    )
    back = first_few(ref for ref, entry in writer.entries.items() if entry.before and ref not in verdict.objections)
    if verdict.rolled_back:
        context.kept += [step.ref for step in plan.steps if apply_order.is_precious(step.ref)]
        return verdict, f"Rolled back {back}."
    done = f"Could not roll back, and stopped replacing pods: {undo.why_not(verdict)}."
    return verdict, f"{done} As before the rollout: {back}." if back else done


def _rollback_pace(pace: Pace, daemonset: DaemonSetPlan) -> Pace:
    """No canary for a version that has already run. Pods that were broken before may be so again."""
    status = dig(daemonset.previous, "status") or {}
    tolerated = pace.max_failed_nodes.rounded_down(status.get("desiredNumberScheduled", 0))
    if not (daemonset.pending or daemonset.snapshot.last_good_template):
        tolerated += status.get("numberUnavailable", 0)
    soak = min(pace.soak, _ROLLBACK_SOAK)
    return replace(pace, batches=(ALL,), topology_key=None, soak=soak, max_failed_nodes=Amount(tolerated))
