"""Carries out a plan, under the locks, and rolls back if it fails."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from ..._errors import UpkeepError
from ..._kube.objects import Ref
from ..context import Context, StoppedError
from ..last_read import conclude
from ..planning import apply_order
from ..planning.plan import Plan
from ..planning.steps import plan_step
from ..release import marks
from ..verdict.goal import TaskGoal
from ..verdict.judge import Verdict
from ..workloads import drivers
from ..workloads.drivers import Rollout, SharedWatcher
from . import removal
from .hand_back import give_fields_to_helm
from .hooks import Hooks
from .journal_writer import JournalWriter
from .last_checks import check_once
from .on_failure import handle_failure
from .prune import prune
from .release_writer import ReleaseWriter
from .steps import apply_step
from .unused_copies import remove_unused_copies

_VERDICTS = 3  # what the last read objects to is rolled again


class PlanExecutor:
    def __init__(self, context: Context, plan: Plan) -> None:
        self._context, self._plan = context, plan
        self._writer = ReleaseWriter(context, plan, plan.release) if plan.release else JournalWriter(context, plan)
        self._watcher = SharedWatcher(context)
        self._rollouts = {
            each.ref: each
            for each in drivers.rollouts(context, plan, self._writer.note, self._writer.entries, self._watcher)
        }
        self._hooks = Hooks(context, plan.hooks, self._writer.started, self._writer.note, self._watcher)
        self._in_hand: Ref | None = None

    def run(self) -> None:
        context, plan, rollouts = self._context, self._plan, list(self._rollouts.values())
        self._writer.open()
        try:
            verdict = self._roll_out(rollouts)
        except StoppedError:
            raise
        except UpkeepError as error:
            if not (rollouts or plan.release):
                raise
            raise handle_failure(context, plan, self._writer, rollouts, error, self._in_hand) from error
        if context.paused:
            self._writer.pause()
            return
        give_fields_to_helm(context, plan)
        self._writer.finish(verdict)
        if plan.release:
            prune(context, plan.release, [ref for each in plan.workloads for ref in each.inputs])
        else:
            remove_unused_copies(context, self._rollouts)
        if context.pruned and (objections := self._conclude().objections):
            ref, objection = next(iter(objections.items()))
            raise UpkeepError(
                f"Revision {context.revision} was rolled out, but after pruning, {ref} is unwell: {objection}."
            )

    def _roll_out(self, rollouts: list[Rollout]) -> Verdict:
        self._context.meanwhile = self._watcher.look
        try:
            with self._watcher:
                self._write_all(rollouts)
                return self._make_sure()
        finally:
            self._context.meanwhile = lambda: None

    def _write_all(self, rollouts: list[Rollout]) -> None:
        phase = self._plan.release and self._plan.release.phase
        self._each(rollouts, lambda each: each.prepare())
        if self._plan.recreates:
            self._each(rollouts, lambda each: each.pull_images())
            self._each(rollouts, lambda each: each.check_unchanged())
            self._remove_all(rollouts)
        self._apply_steps(marks.is_shared)
        if not (self._plan.release and self._plan.release.is_paused_here):
            self._hooks.run(f"pre-{phase}")
        self._apply_steps(lambda ref: not (marks.is_shared(ref) or apply_order.is_late(ref)))
        self._each(rollouts, lambda each: each.mark_exposed_pods())
        self._each(rollouts, lambda each: each.pull_images())
        for stage in self._stages(rollouts):
            self._each(stage, lambda each: each.start())
            self._each(stage, lambda each: each.finish())
        if not self._context.paused:
            self._write_deferred_config()
            self._apply_steps(apply_order.is_late)
            self._hooks.run(f"post-{phase}")
            check_once(self._context, self._plan)

    def _write_deferred_config(self) -> None:
        """Planned anew, as the rollout may have taken hours."""
        context, deferred = self._context, [step for step in self._plan.steps if step.is_deferred and step.changes]
        steps = [plan_step(context, step.desired, context.reader.get(step.ref)) for step in deferred]
        if steps:
            self._writer.add(steps)
        for step in steps:
            self._writer.note_step(apply_step(context, step))

    def _stages(self, rollouts: list[Rollout]) -> list[list[Rollout]]:
        """On a first install, a controller may need the network that a DaemonSet brings."""
        together = [each for each in rollouts if each.is_side_by_side]
        in_turn = [each for each in rollouts if not each.is_side_by_side]
        if self._plan.release and self._plan.release.is_install:
            return [in_turn + together]
        return [together, *([each] for each in in_turn)]

    def _each(self, rollouts: Iterable[Rollout], action: Callable[[Rollout], None]) -> None:
        for rollout in rollouts:
            self._in_hand = rollout.ref
            action(rollout)
        self._in_hand = None

    def _remove_all(self, rollouts: Sequence[Rollout]) -> None:
        steps = self._plan.steps
        lives = [step.live for step in steps] + [rollout.hand_over_for_removal() for rollout in rollouts]
        removal.remove(self._context, [live for live in lives if live])
        for step in steps:
            step.live = step.live if step.ref in self._context.kept else None

    def _apply_steps(self, is_due: Callable[[Ref], bool]) -> None:
        for step in self._plan.steps:
            if is_due(step.ref) and step.changes and not step.is_deferred:
                self._writer.note_step(apply_step(self._context, step))

    def _conclude(self) -> Verdict:
        plan, goals = self._plan, {ref: rollout.goal for ref, rollout in self._rollouts.items()}
        steps = plan.steps_before_a_pause if self._context.paused else plan.steps
        present = [step.ref for step in steps if step.changes] if plan.release else []
        goal = TaskGoal(goals, plan.declared_config(steps), present=present)
        return conclude(self._context, goal, self._writer.entries)

    def _make_sure(self) -> Verdict:
        """A workload that was done may have changed while the next one rolled."""
        verdicts_left = _VERDICTS
        while True:
            verdict = self._conclude()
            verdicts_left -= 1
            for ref, objection in verdict.objections.items():
                self._in_hand = ref if ref in self._rollouts else None
                if self._in_hand is None:
                    raise UpkeepError(f"The rollout failed: {objection}.")
                if verdict.workloads[ref].outside_edit or not verdicts_left:
                    raise UpkeepError(objection)
            if verdict.ok:
                return verdict
            self._each([self._rollouts[ref] for ref in verdict.objections], lambda each: each.roll_again())
