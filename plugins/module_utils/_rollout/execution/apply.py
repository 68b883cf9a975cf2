"""Carries out a plan, under the locks, and rolls back if it fails."""

from __future__ import annotations

import base64
from dataclasses import replace

from ..._errors import UpkeepError
from ..._kube.apply import differs
from ..._kube.objects import Json, Ref, content, dig
from ..._kube.watch import wait_for
from ..context import StoppedError, Task
from ..journal import names as bookkeeping
from ..journal import store as journal
from ..output import messages as outcome
from ..planning import apply_order as kinds
from ..planning import refusals
from ..planning.plan import DaemonSetPlan, Decision, Plan, Step
from ..planning.planner import timestamp
from ..workloads.daemonset import adoption, prepull
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.driver import Driver
from ..workloads.fingerprint import Fingerprint
from . import removal
from .journal_writer import Ledger
from .on_failure import Aftermath

_LAPS = 3  # config that changes during a rollout makes it start over


def apply_step(task: Task, step: Step) -> Json:
    written = task.applier.apply(step.desired, step.live)
    task.changed |= differs(step.live, written)
    if step.ref.kind == "CustomResourceDefinition":
        timeout = task.options.pace.wait_timeout
        if not wait_for(task.client, step.ref, _is_established, timeout):
            raise UpkeepError(f"{step.ref} is not established after {timeout:g} s (wait_timeout).")
    return written


def _is_established(crd: Json | None) -> bool:
    return any(
        (each["type"], each["status"]) == ("Established", "True") for each in dig(crd, "status", "conditions") or ()
    )


class Forward:
    def __init__(self, task: Task, plan: Plan) -> None:
        self._task, self._plan = task, plan
        self._ledger = Ledger(task, plan)
        self._recreating = recreates(plan)
        self._in_hand: DaemonSetPlan | None = None
        self._earlier_pods: dict[Ref, frozenset[str]] = {}

    def run(self) -> None:
        self._ledger.open(recreating=self._recreating)
        try:
            self._write_all()
        except StoppedError:
            raise
        except UpkeepError as error:
            aftermath = Aftermath(self._task, self._plan, self._ledger, self._earlier_pods)
            raise aftermath.of(error, self._in_hand) from error
        self._ledger.close(journal.FINISHED)

    def _write_all(self) -> None:
        task, plan = self._task, self._plan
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
            for warning in outcome.warnings(
                task.outcomes[daemonset.ref], drain_only=ds.is_drain_only(daemonset.predicted)
            ):
                task.warn(warning)
        self._in_hand = None
        self._apply_steps(late=True)

    def _prepare(self, daemonset: DaemonSetPlan) -> None:
        if daemonset.pending:
            prepull.clear(self._task, daemonset.ref)
        if daemonset.key_is_new:
            key = base64.b64encode(daemonset.recorded.key or b"").decode()
            self._task.client.put(bookkeeping.new(bookkeeping.KEY, daemonset.ref, data={"key": key}))

    def _pull_images(self) -> None:
        for daemonset in self._plan.daemonsets:
            if self._task.options.prepull and daemonset.live:
                self._in_hand = daemonset
                prepull.pull(self._task, daemonset.live, daemonset.predicted)
        self._in_hand = None

    def _remove_all(self) -> None:
        plan = self._plan
        for daemonset in plan.daemonsets:
            self._earlier_pods[daemonset.ref] = frozenset()
        lives = [step.live for step in plan.steps] + [daemonset.live for daemonset in plan.daemonsets]
        removal.remove(self._task, [live for live in lives if live])
        for step in plan.steps:
            step.live = step.live if kinds.is_precious(step.ref) else None
        for daemonset in plan.daemonsets:
            daemonset.desired, daemonset.live = daemonset.desired or content(daemonset.predicted), None

    def _apply_steps(self, *, late: bool) -> None:
        for step in self._plan.steps:
            if step.changes and kinds.is_late(step.ref) == late:
                self._ledger.note(apply_step(self._task, step))

    def _roll(self, plan: DaemonSetPlan) -> None:
        task, result = self._task, self._task.outcomes[plan.ref]
        decision = plan.decide(task.options, self._plan.timestamp, task.reader.inputs(plan.inputs))
        result.reasons = list(decision.reasons)
        if plan.previous and adoption.is_needed(plan.predicted, plan.live) and not self._recreating:
            self._earlier_pods[plan.ref] = frozenset()
            adoption.hand_over(task, plan.predicted)
            plan.live = None
        for _ in range(_LAPS):
            driver, written = self._lap(plan, decision)
            inputs = task.reader.inputs(plan.inputs)
            edited = decision.fingerprint.changed(inputs)
            if not edited:
                driver.release(written, decision.fingerprint.once_ready(inputs).text)
                result.reasons = result.reasons or outcome.standing_reasons(result.rows)
                return
            result.reasons += [f"{ref} changed during the rollout" for ref in edited]
            task.warn(f"Someone changed {outcome.some(edited)} while {plan.ref} rolled, so it rolled again.")
            plan = replace(plan, desired=None, live=written, predicted=ds.released(written))
            decision = Decision([], Fingerprint(key=plan.recorded.key).at_start(inputs, rolling=False), timestamp())
        raise UpkeepError(f"{edited[0]} keeps changing, so its pods cannot be made to agree with it")

    def _lap(self, plan: DaemonSetPlan, decision: Decision) -> tuple[Driver, Json]:
        driver = Driver(self._task, decision.applied_to(plan.predicted), self._task.options.pace)
        try:
            return driver, driver.run(lambda hold: self._write(plan, decision, hold))
        finally:
            result = self._task.outcomes[plan.ref]
            result.rows, result.culprits = driver.rows, driver.culprits
            self._earlier_pods.setdefault(plan.ref, frozenset() if plan.pending else driver.earlier)

    def _write(self, plan: DaemonSetPlan, decision: Decision, may_hold: bool) -> Json:
        task, live, after = self._task, plan.live, decision.applied_to(plan.predicted)
        if live and not plan.differs_from_live(after):
            return live
        hold = may_hold and (live is None or live["spec"] != after["spec"])
        body = decision.applied_to(plan.desired or plan.predicted)
        body = ds.held(body) if hold else body
        written = task.client.amend(live, body) if live and not plan.desired else task.applier.apply(body, live)
        task.changed |= plan.differs_from_live(ds.released(written))
        self._ledger.note(written)
        return written


def recreates(plan: Plan) -> bool:
    """Only when pods would roll or an object would change, so that a second run changes nothing."""
    exists = any(each.live for each in plan.daemonsets)
    changes = plan.rolls or any(step.changes for step in plan.steps if not kinds.is_precious(step.ref))
    reselects = any(refusals.selector_changed(each.predicted, each.live) for each in plan.daemonsets)
    return plan.options.strategy == "recreate" and exists and (changes or reselects)
