"""Runs a release's Helm hooks of one phase, one after the other."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref, annotation, merge_patch
from ..._manifest import hooks
from ..context import Context, StoppedError
from ..output.result import Outcome
from ..planning import apply_order, pruning
from ..planning.release import runs_to_end
from ..planning.steps import Step
from ..workloads.common.errors import RolloutError
from ..workloads.fingerprint import digest
from ..workloads.replicated import run_once
from ..workloads.replicated.watcher import ReplicatedWatcher
from . import removal
from .steps import apply_step

RUN = "upkeep.cluster/hook-run"  # names the attempt, the phase and the manifest that a Job or a Pod ran for


class Hooks:
    """`attempt` is the same for a run that goes on after a kill, which so does not run a hook twice."""

    def __init__(
        self,
        context: Context,
        steps: Sequence[Step],
        attempt: str,
        note: Callable[[Json], None],
        watcher: ReplicatedWatcher,
    ) -> None:
        self._context, self._steps, self._attempt, self._note, self._watcher = context, steps, attempt, note, watcher

    def run(self, phase: str) -> None:
        done: list[Step] = []
        for step in (step for step in self._steps if hooks.runs_in(step.desired, phase)):
            try:
                self._run_one(step, phase)
            except StoppedError:
                raise
            except UpkeepError as error:
                with suppress(UpkeepError):  # the first cause matters more
                    self._clear_up_after(step, done)
                look = error.look if isinstance(error, RolloutError) else None
                raise RolloutError(f"as a {phase} hook, {error.message}", look, step.ref) from error
            done.append(step)
        self._delete([step for step in done if hooks.is_deleted_on(step.desired, "succeeded")])

    def _run_one(self, step: Step, phase: str) -> None:
        context = self._context
        live = context.client.get(step.ref)
        if not runs_to_end(step.ref):
            self._note(apply_step(context, Step(step.desired, live, step.after)))
            return
        outcome = context.outcomes.setdefault(step.ref, Outcome(step.ref, []))
        outcome.reasons.append(f"{phase} hook")
        mark = f"{self._attempt} {phase} {digest(step.desired)[:8]}"
        if live and (annotation(live, RUN) != mark or run_once.has_failed(live)):
            removal.remove_one(context, live)
            live = None
        manifest = merge_patch(step.desired, {"metadata": {"annotations": {RUN: mark}}})
        context.changed = True
        run_once.run(context, self._watcher, step.ref, lambda: context.applier.apply(manifest, live))
        outcome.state = "updated"

    def _clear_up_after(self, failed: Step, done: list[Step]) -> None:
        """One that has not ended would go on acting on a release that is rolled back."""
        live = self._context.client.get(failed.ref)
        is_active = live and runs_to_end(failed.ref) and not run_once.has_failed(live)
        goes = hooks.is_deleted_on(failed.desired, "failed") or (is_active and self._context.options.rollback)
        self._delete(
            [*(step for step in done if hooks.is_deleted_on(step.desired, "succeeded")), *([failed] if goes else [])]
        )

    def _delete(self, steps: Sequence[Step]) -> None:
        context = self._context
        lives = [
            live
            for live in pruning.existing(context, (step.ref for step in steps))
            if not apply_order.holds_data(Ref.of(live))
        ]
        named = pruning.still_named(context, lives)
        for live in sorted(lives, key=apply_order.removal_rank):
            if Ref.of(live) not in named:
                removal.remove_one(context, live)
