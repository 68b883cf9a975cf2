"""Carries out a plan, under the locks, and rolls back if it fails."""

from __future__ import annotations

from collections.abc import Callable

from ..._errors import UpkeepError
from ..context import Context, StoppedError
from ..last_read import conclude
from ..output import messages
from ..planning import apply_order
from ..planning.plan import Plan
from ..verdict.goal import TaskGoal
from ..verdict.judge import Verdict
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.rollout import Rollout
from . import removal
from .journal_writer import JournalWriter
from .on_failure import handle_failure
from .steps import apply_step

_VERDICTS = 3  # what the last read objects to is rolled again


class PlanExecutor:
    def __init__(self, context: Context, plan: Plan) -> None:
        self._context, self._plan = context, plan
        self._writer = JournalWriter(context, plan)
        self._rollouts = {
            each.ref: Rollout(context, each, plan.timestamp, self._writer.note) for each in plan.daemonsets
        }
        self._in_hand: Rollout | None = None

    def run(self) -> None:
        context, rollouts = self._context, list(self._rollouts.values())
        self._writer.open()
        try:
            self._write_all(rollouts)
            verdict = self._make_sure()
        except StoppedError:
            raise
        except UpkeepError as error:
            if not rollouts:
                raise
            raise handle_failure(context, self._plan, self._writer, rollouts, error, self._in_hand) from error
        self._writer.finish(verdict)
        for rollout in rollouts:
            result = context.outcomes[rollout.ref]
            result.reasons = result.reasons or messages.unprompted_reasons(result.rows)
            for warning in messages.warnings(result, drain_only=ds.is_drain_only(rollout.plan.predicted)):
                context.warn(warning)

    def _write_all(self, rollouts: list[Rollout]) -> None:
        self._each(rollouts, Rollout.prepare)
        if self._plan.recreates:
            self._each(rollouts, Rollout.pull_images)
            self._each(rollouts, Rollout.check_unchanged)
            self._remove_all(rollouts)
        self._apply_steps(late=False)
        self._each(rollouts, Rollout.mark_exposed_pods)
        self._each(rollouts, Rollout.pull_images)
        self._each(rollouts, Rollout.roll)
        self._apply_steps(late=True)

    def _each(self, rollouts: list[Rollout], action: Callable[[Rollout], None]) -> None:
        for self._in_hand in rollouts:
            action(self._in_hand)
        self._in_hand = None

    def _remove_all(self, rollouts: list[Rollout]) -> None:
        steps = self._plan.steps
        lives = [step.live for step in steps] + [rollout.hand_over_for_removal() for rollout in rollouts]
        removal.remove(self._context, [live for live in lives if live])
        for step in steps:
            step.live = step.live if step.ref in self._context.kept else None

    def _apply_steps(self, *, late: bool) -> None:
        for step in self._plan.steps:
            if step.changes and apply_order.is_late(step.ref) == late:
                apply_step(self._context, step)

    def _make_sure(self) -> Verdict:
        """A DaemonSet that was done may have changed while the next one rolled."""
        verdicts_left = _VERDICTS
        while True:
            goals = {ref: rollout.goal for ref, rollout in self._rollouts.items()}
            verdict = conclude(self._context, TaskGoal(goals, self._plan.declared_config), self._writer.entries)
            verdicts_left -= 1
            for ref, objection in verdict.objections.items():
                self._in_hand = self._rollouts.get(ref)
                if self._in_hand is None:
                    raise UpkeepError(f"The rollout failed: {objection}.")
                if verdict.daemonsets[ref].outside_edit or not verdicts_left:
                    raise UpkeepError(objection)
            if verdict.ok:
                return verdict
            self._each([self._rollouts[ref] for ref in verdict.objections], Rollout.roll_again)
