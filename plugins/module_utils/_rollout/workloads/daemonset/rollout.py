"""Takes one DaemonSet of a plan forwards: writes it, has its pods replaced, and gives its strategy back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ...._errors import UpkeepError
from ...._kube.apply import differs
from ...._kube.last_writer import someone_else
from ...._kube.objects import Json, content, dig
from ...._text import first_few
from ...context import Context
from ...journal.entry import signature
from ...planning.plan import DaemonSetPlan, Decision
from ...planning.planner import timestamp
from ...verdict.goal import DaemonSetGoal
from ..fingerprint import Fingerprint
from . import adoption, prepull, stale_config
from . import spec as ds
from .driver import Driver, goal_for
from .outside_edits import outside_edit

_LAPS = 3  # config that changes during a rollout makes it start over


class Rollout:
    """`note` is told of each write, for the journal."""

    def __init__(self, context: Context, plan: DaemonSetPlan, started: str, note: Callable[[Json], None]) -> None:
        self._context, self.plan, self._started, self._note = context, plan, started, note
        self.ref = plan.ref
        self.is_reached = False  # its pods may have changed
        self._live = plan.live  # as this run last saw or left it
        self._watched = context.watched[self.ref]
        self._watched.earlier = frozenset(pod.uid for pod in plan.snapshot.pods)

    @property
    def goal(self) -> DaemonSetGoal:
        pods = goal_for(self._context, self.plan.predicted)
        return DaemonSetGoal(pods, self._watched, self._live, tuple(self.plan.inputs))

    def prepare(self) -> None:
        if self.plan.pending:
            prepull.clear(self._context, self.ref)
        self.mark_exposed_pods()

    def mark_exposed_pods(self) -> None:
        """Before edited config is put back, in case the run is killed, and after, in case a pod started meanwhile."""
        if self._live and self.plan.reverted_edit is not None:
            stale_config.mark(self._context, self.ref, self.plan.exposed(self._context.reader.snapshot(self._live)))

    def pull_images(self) -> None:
        if self._context.options.prepull and self._live:
            prepull.pull(self._context, self._live, self.plan.predicted)

    def check_unchanged(self) -> None:
        is_being_adopted = dig(self._live, "metadata", "deletionTimestamp")
        if not is_being_adopted and (edit := outside_edit(self._live, self._context.client.get(self.ref))):
            raise UpkeepError(f"{edit} while this task ran")

    def hand_over_for_removal(self) -> Json | None:
        """For `strategy: recreate`."""
        live, self._live, self.is_reached = self._live, None, True
        self.plan.desired = self.plan.desired or content(self.plan.predicted)
        return live

    def roll(self) -> None:
        context, plan = self._context, self.plan
        self.check_unchanged()
        decision = plan.decide(context.options, self._started, context.reader.inputs(plan.inputs))
        context.outcomes[self.ref].reasons = list(decision.reasons)
        if plan.previous and not self.is_reached and adoption.is_needed(plan.predicted, self._live):
            self.is_reached, self._live = True, None
            adoption.hand_over(context, plan.predicted)
        self._roll_until_config_holds(plan.desired, plan.predicted, decision, is_first=True)

    def roll_again(self) -> None:
        """For what the last read objected to."""
        live = self._live or {}
        decision = Decision([], Fingerprint.read(live, self.plan.recorded.key), None)
        self._roll_until_config_holds(None, live, self._after_edits(decision) or decision, is_first=False)

    def hold_again(self) -> None:
        """After a failure that is not rolled back. Only once: we do not fight whoever took the hold away."""
        live = self._context.client.get(self.ref) if self._watched.lost_hold_to else None
        if live and not outside_edit(self._live, live):
            self._context.client.amend(live, ds.held(live))

    def _roll_until_config_holds(self, desired: Json | None, base: Json, decision: Decision, *, is_first: bool) -> None:
        context = self._context
        for _ in range(_LAPS):
            after = decision.applied_to(base)
            goal = replace(goal_for(context, after), unproved=self.plan.unproved if is_first else frozenset())
            driver = Driver(context, after, context.options.pace, goal)
            body = desired and decision.applied_to(desired)
            self._live = driver.run(partial(self._write, body, after), None if is_first else self._watched.earlier)
            again = self._after_edits(decision)
            if again is None:
                fingerprint = decision.fingerprint.once_ready(context.reader.inputs(decision.fingerprint.pending))
                self._live = driver.release(self._live, fingerprint.text)
                return
            desired, base, decision, is_first = None, ds.released(self._live), again, False
        raise UpkeepError("its config keeps changing, so its pods cannot be made to agree with it")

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

    def _write(self, manifest: Json | None, after: Json, may_hold: bool) -> Json:
        context, live = self._context, self._live
        self.is_reached = True
        if live and not differs(ds.released(live), after):
            return live
        hold = may_hold and (live is None or live["spec"] != after["spec"])
        body = ds.held(manifest or after) if hold else manifest or after
        written = context.client.amend(live, body) if live and not manifest else context.applier.apply(body, live)
        context.changed |= differs(live and ds.released(live), ds.released(written))
        if live and ds.is_overtaken(live, written) and signature(written) != signature(after):
            raise UpkeepError(f"{someone_else(written, 'spec', since=live)} changed it while this task ran")
        self._live = written
        self._note(written)
        return written
