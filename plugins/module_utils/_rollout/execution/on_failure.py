"""After a failed rollout: rolls back where it may, and says what state is left."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._errors import UpkeepError
from ..._kube.objects import Ref
from ..._maintenance.procedure import unfinished
from ..._text import first_few
from ..context import Context
from ..last_read import conclude
from ..output import messages
from ..output.result import Outcome
from ..planning import apply_order
from ..planning.plan import Plan
from ..verdict.goal import TaskGoal
from ..verdict.judge import Verdict
from ..workloads.common.errors import RolloutError
from ..workloads.drivers import Rollout
from .hand_back import give_fields_to_helm
from .journal_writer import JournalWriter
from .undo import Undo


def handle_failure(
    context: Context,
    plan: Plan,
    writer: JournalWriter,
    rollouts: Sequence[Rollout],
    error: UpkeepError,
    in_hand: Ref | None,
) -> UpkeepError:
    failed = (isinstance(error, RolloutError) and error.ref) or in_hand
    result = context.outcomes.setdefault(failed, Outcome(failed, [])) if failed else None
    if result:
        result.failure = error.message.rstrip(".")
    headline = f"{failed} failed to roll out: {result.failure}." if result else error.message
    stopped, verdict = f"Stopped after {context.now() - context.started:.0f} s.", None
    try:
        if done := _why_no_rollback(context, writer):
            for rollout in rollouts:
                rollout.hold_again()
        else:
            verdict, done = _roll_back(context, plan, writer, rollouts)
        give_fields_to_helm(context, plan)
    except UpkeepError as second:
        done = f"The rollback failed too: {second.message.rstrip('.')}. The next run finishes or undoes it."
    try:
        goal = TaskGoal({rollout.ref: rollout.goal for rollout in rollouts})
        left = [*(verdict or conclude(context, goal, {})).left, *_still_cordoned(context, plan)]
    except UpkeepError:
        left = ["The API server gave no answer, so what is left is unknown. A DaemonSet may be left OnDelete."]
        for rollout in rollouts:
            context.outcomes[rollout.ref].rows = list(context.watched[rollout.ref].failures.values())
            context.outcomes[rollout.ref].state = "skipped"
    rolled_back = bool(verdict and verdict.rolled_back)
    look = error.look if isinstance(error, RolloutError) and not rolled_back else None
    message = messages.failure_message(headline, [f"{stopped} {done}", *left], result, look)
    return UpkeepError(message, rolled_back=rolled_back and context.options.state != "rolled_back")


def _still_cordoned(context: Context, plan: Plan) -> Iterator[str]:
    for ref in (each.ref for each in plan.daemonsets if context.options.drain):
        if nodes := [name for name, mark in unfinished(context.client, str(ref)).items() if mark.cordoned]:
            yield f"{first_few(nodes)} stays cordoned, until a run with `drain` has given it a working pod of {ref}."


def _why_no_rollback(context: Context, writer: JournalWriter) -> str:
    if not writer.journals:
        return "This task changed no template or config, so there was nothing to roll back."
    if writer.is_install:
        return "A first install is not rolled back: it is left for inspection."
    if not context.options.rollback:
        return "Nothing was rolled back (rollback: false). Fix the cause and run again, or use `state: rolled_back`."
    return ""


def _roll_back(context: Context, plan: Plan, writer: JournalWriter, rollouts: Sequence[Rollout]) -> tuple[Verdict, str]:
    context.progress("rolling back")
    context.kept = []
    undo = Undo(context, writer.entries, list(writer.journals.values()), plan.release.history if plan.release else None)
    untried = {rollout.ref for rollout in rollouts if not (rollout.is_reached or rollout.plan.pending)}
    verdict = undo.run(
        paces={rollout.ref: rollout.rollback_pace for rollout in rollouts},
        reached=writer.entries.keys() - untried,
        others={rollout.ref: rollout.goal for rollout in rollouts},
    )
    back = first_few(ref for ref, entry in writer.entries.items() if entry.before and ref not in verdict.objections)
    if verdict.rolled_back:
        context.keep(*(step.ref for step in plan.steps if apply_order.holds_data(step.ref)))
        to = f" to revision {context.revision}" if context.revision else ""
        return verdict, " ".join([f"Rolled back {f'{plan.release.ref}{to}' if plan.release else back}.", *undo.staying])
    done = f"Could not roll back, and stopped replacing pods: {undo.why_not(verdict)}."
    return verdict, " ".join([done, *([f"As before the rollout: {back}."] if back else []), *undo.staying])
