"""Carries out a plan, under the locks, and rolls back if it fails."""

from __future__ import annotations

import base64
from dataclasses import replace

from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref, content
from ..._text import first_few
from ..context import Context, StoppedError
from ..journal import names, store
from ..output import messages
from ..planning import apply_order, refusals
from ..planning.plan import DaemonSetPlan, Decision, Plan
from ..planning.planner import timestamp
from ..workloads.daemonset import adoption, prepull
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.driver import Driver
from ..workloads.fingerprint import Fingerprint
from . import removal
from .journal_writer import JournalWriter
from .on_failure import Aftermath
from .steps import apply_step

_LAPS = 3  # config that changes during a rollout makes it start over


class PlanExecutor:
    def __init__(self, context: Context, plan: Plan) -> None:
        self._context, self._plan = context, plan
        self._writer = JournalWriter(context, plan)
        self._recreating = recreates(plan)
        self._in_hand: DaemonSetPlan | None = None
        self._earlier_pods: dict[Ref, frozenset[str]] = {}

    def run(self) -> None:
        self._writer.open(recreating=self._recreating)
        try:
            self._write_all()
        except StoppedError:
            raise
        except UpkeepError as error:
            aftermath = Aftermath(self._context, self._plan, self._writer, self._earlier_pods)
            raise aftermath.of(error, self._in_hand) from error
        self._writer.close(store.FINISHED)

    def _write_all(self) -> None:
        context, plan = self._context, self._plan
        for daemonset in plan.daemonsets:
            self._prepare(daemonset)
        if self._recreating:
            self._pull_images()
            self._remove_all()
        self._apply_steps(late=False)
        if not self._recreating:
            self._pull_images()
        for daemonset in plan.daemonsets:
            self._in_hand = daemonset
            self._roll(daemonset)
            for warning in messages.warnings(
                context.outcomes[daemonset.ref], drain_only=ds.is_drain_only(daemonset.predicted)
            ):
                context.warn(warning)
        self._in_hand = None
        self._apply_steps(late=True)

    def _prepare(self, daemonset: DaemonSetPlan) -> None:
        if daemonset.pending:
            prepull.clear(self._context, daemonset.ref)
        if daemonset.key_is_new:
            key = base64.b64encode(daemonset.recorded.key or b"").decode()
            self._context.client.put(names.new(names.KEY, daemonset.ref, data={"key": key}))

    def _pull_images(self) -> None:
        for daemonset in self._plan.daemonsets:
            if self._context.options.prepull and daemonset.live:
                self._in_hand = daemonset
                prepull.pull(self._context, daemonset.live, daemonset.predicted)
        self._in_hand = None

    def _remove_all(self) -> None:
        plan = self._plan
        for daemonset in plan.daemonsets:
            self._earlier_pods[daemonset.ref] = frozenset()
        lives = [step.live for step in plan.steps] + [daemonset.live for daemonset in plan.daemonsets]
        removal.remove(self._context, [live for live in lives if live])
        for step in plan.steps:
            step.live = step.live if apply_order.is_precious(step.ref) else None
        for daemonset in plan.daemonsets:
            daemonset.desired, daemonset.live = daemonset.desired or content(daemonset.predicted), None

    def _apply_steps(self, *, late: bool) -> None:
        for step in self._plan.steps:
            if step.changes and apply_order.is_late(step.ref) == late:
                self._writer.note(apply_step(self._context, step))

    def _roll(self, plan: DaemonSetPlan) -> None:
        context, result = self._context, self._context.outcomes[plan.ref]
        decision = plan.decide(context.options, self._plan.timestamp, context.reader.inputs(plan.inputs))
        result.reasons = list(decision.reasons)
        if plan.previous and adoption.is_needed(plan.predicted, plan.live) and not self._recreating:
            self._earlier_pods[plan.ref] = frozenset()
            adoption.hand_over(context, plan.predicted)
            plan.live = None
        for _ in range(_LAPS):
            driver, written = self._lap(plan, decision)
            inputs = context.reader.inputs(plan.inputs)
            edited = decision.fingerprint.changed(inputs)
            if not edited:
                driver.release(written, decision.fingerprint.once_ready(inputs).text)
                result.reasons = result.reasons or messages.unprompted_reasons(result.rows)
                return
            result.reasons += [f"{ref} changed during the rollout" for ref in edited]
            context.warn(f"Someone changed {first_few(edited)} while {plan.ref} rolled, so it rolled again.")
            plan = replace(plan, desired=None, live=written, predicted=ds.released(written))
            decision = Decision([], Fingerprint(key=plan.recorded.key).at_start(inputs, rolling=False), timestamp())
        raise UpkeepError(f"{edited[0]} keeps changing, so its pods cannot be made to agree with it")

    def _lap(self, plan: DaemonSetPlan, decision: Decision) -> tuple[Driver, Json]:
        driver = Driver(self._context, decision.applied_to(plan.predicted), self._context.options.pace)
        try:
            return driver, driver.run(lambda hold: self._write(plan, decision, hold))
        finally:
            result = self._context.outcomes[plan.ref]
            result.rows, result.culprits = driver.rows, driver.culprits
            self._earlier_pods.setdefault(plan.ref, frozenset() if plan.pending else driver.earlier)

    def _write(self, plan: DaemonSetPlan, decision: Decision, may_hold: bool) -> Json:
        context, live, after = self._context, plan.live, decision.applied_to(plan.predicted)
        if live and not plan.differs_from_live(after):
            return live
        hold = may_hold and (live is None or live["spec"] != after["spec"])
        body = decision.applied_to(plan.desired or plan.predicted)
        body = ds.held(body) if hold else body
        written = context.client.amend(live, body) if live and not plan.desired else context.applier.apply(body, live)
        context.changed |= plan.differs_from_live(ds.released(written))
        self._writer.note(written)
        return written


def recreates(plan: Plan) -> bool:
    """Only when pods would roll or an object would change, so that a second run changes nothing."""
    exists = any(each.live for each in plan.daemonsets)
    changes = plan.rolls or any(step.changes for step in plan.steps if not apply_order.is_precious(step.ref))
    reselects = any(refusals.selector_changed(each.predicted, each.live) for each in plan.daemonsets)
    return plan.options.strategy == "recreate" and exists and (changes or reselects)
