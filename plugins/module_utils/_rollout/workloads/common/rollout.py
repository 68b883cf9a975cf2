"""What the executor asks of one workload of a plan, on the way forwards."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar

from ...._errors import UpkeepError
from ...._kube.objects import Json, dig
from ...._text import first_few
from ...context import Context
from ...journal import origin
from ...options import Pace
from ...planning.planner import timestamp
from ...planning.workload_plan import Decision, WorkloadPlan
from ...verdict.goal import WorkloadGoal
from ..fingerprint import Fingerprint
from ..outside_edits import outside_edit
from . import stale_config

LAPS = 3  # config that changes during a rollout makes it start over
KEEPS_CHANGING = "its config keeps changing, so its pods cannot be made to agree with it"
_ROLLBACK_SOAK = 2

Planned = TypeVar("Planned", bound=WorkloadPlan[Any])


class WorkloadRollout(Generic[Planned]):
    """`note` is told of each write, for the journal."""

    is_side_by_side = False  # with others of which this is true

    def __init__(self, context: Context, plan: Planned, started: str, note: Callable[[Json], None]) -> None:
        self._context, self.plan, self._started, self._note = context, plan, started, note
        self.ref = plan.ref
        self.is_reached = False  # its pods may have changed
        self._live = plan.live  # as this run last saw or left it

    @property
    def goal(self) -> WorkloadGoal:
        raise NotImplementedError

    @property
    def rollback_pace(self) -> Pace:
        pace = self._context.options.pace
        return replace(pace, soak=min(pace.soak, _ROLLBACK_SOAK))

    def prepare(self) -> None:
        self._record_picked_up()
        self.mark_exposed_pods()

    def mark_exposed_pods(self) -> None:
        """Before edited config is put back, in case the run is killed, and after, in case a pod started meanwhile."""
        if self._live and self.plan.reverted_edit is not None:
            stale_config.mark(self._context, self.ref, self.plan.exposed(self._context.reader.workload(self.ref)))

    def pull_images(self) -> None:
        """Where the kind can."""

    def check_unchanged(self) -> None:
        is_being_adopted = dig(self._live, "metadata", "deletionTimestamp")
        if not is_being_adopted and (edit := outside_edit(self._live, self._context.client.get(self.ref))):
            raise UpkeepError(f"{edit} while this task ran")

    def hand_over_for_removal(self) -> Json | None:
        """For `strategy: recreate`."""
        raise NotImplementedError

    def start(self) -> None:
        """Does what needs no watching."""
        raise NotImplementedError

    def finish(self) -> None:
        raise NotImplementedError

    def roll_again(self) -> None:
        """For what the last read objected to."""
        raise NotImplementedError

    def hold_again(self) -> None:
        """After a failure that is not rolled back, where the kind can be held."""

    def _record_picked_up(self) -> None:
        """Once the task has put the recorded data back, nothing else would show that the pods have other data."""
        snapshot, live = self.plan.snapshot, self._live
        if live and snapshot.picked_up.keys() & self.plan.inputs_before.keys():
            self._live = origin.with_picked_up(snapshot) or live
            self._context.client.amend(live, self._live)

    def _decide(self) -> Decision:
        """By the config as it is now."""
        context = self._context
        decision = self.plan.decide(context.options, self._started, context.reader.inputs(self.plan.inputs))
        context.outcomes[self.ref].reasons = list(decision.reasons)
        return decision

    def _after_edits(self, decision: Decision) -> Decision | None:
        """None if the inputs are still those that the pods were started with."""
        context = self._context
        inputs = context.reader.inputs(self.plan.inputs)
        edited = decision.fingerprint.changed(inputs)
        if not edited:
            return None
        context.outcomes[self.ref].reasons += [f"{ref} changed during the rollout" for ref in edited]
        context.warn(f"Someone changed {first_few(edited)} while {self.ref} rolled, so it rolled again.")
        now = timestamp()
        return Decision([], Fingerprint(key=self.plan.recorded.key).at_start(inputs, rolling=False, rolled_at=now), now)
