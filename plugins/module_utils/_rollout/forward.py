"""Carries out a plan, under the locks, and rolls back if it fails."""

from __future__ import annotations

import base64
from dataclasses import replace

from .._errors import UpkeepError
from .._kube.apply import differs
from .._kube.objects import Json, Ref, content, dig
from .._kube.watch import wait_for
from . import adoption, bookkeeping, journal, kinds, outcome, prepull, refusals, removal
from . import daemonset as ds
from .driver import Driver
from .fingerprint import Fingerprint
from .ledger import Ledger
from .options import ALL, Amount, Pace
from .plan import DaemonSetPlan, Decision, Plan, Step
from .planner import timestamp
from .task import StoppedError, Task
from .undo import Undo

_LAPS = 3  # config that changes during a rollout makes it start over
_ROLLBACK_SOAK = 2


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
            raise self._failure(error) from error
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
        if plan.previous and refusals.selector_changed(plan.predicted, plan.previous) and not self._recreating:
            self._earlier_pods[plan.ref] = frozenset()
            adoption.hand_over(task, plan.previous, plan.predicted)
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
            self._task.outcomes[plan.ref].rows = driver.rows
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

    def _failure(self, error: UpkeepError) -> UpkeepError:
        task, failed = self._task, self._in_hand
        headline = f"{failed.ref} failed to roll out: {error.message.rstrip('.')}." if failed else error.message
        if not self._plan.daemonsets:
            return error
        stopped = f"Stopped after {task.now() - task.started:.0f} s."
        rolled_back, aftermath = self._go_back()
        lines = [f"{stopped} {aftermath}", *self._still_held()]
        result = task.outcomes[failed.ref] if failed else None
        look = None if rolled_back else getattr(error, "look", None)
        return UpkeepError(outcome.failure_message(headline, lines, result, look), rolled_back=rolled_back)

    def _go_back(self) -> tuple[bool, str]:
        task, entries = self._task, self._ledger.entries
        journaled = [each for each in self._plan.daemonsets if each.ref in entries]
        if not journaled:
            return False, "This task changed no template or config, so there was nothing to roll back."
        if not any(entries[each.ref].before for each in journaled):
            return False, "A first install is not rolled back: it is left for inspection."
        if not task.options.rollback:
            return (
                False,
                "Nothing was rolled back (rollback: false). Fix the cause and run again, or use `state: rolled_back`.",
            )
        task.progress("rolling back")
        reached = [each for each in journaled if each.ref in self._earlier_pods or each.pending]
        try:
            undo = Undo(task, entries)
            undo.run({each.ref: self._rollback_pace(each) for each in reached}, self._earlier_pods)
            if not undo.obstacles:
                self._ledger.close(journal.UNDONE)
        except UpkeepError as error:
            return False, f"The rollback failed too: {error.message.rstrip('.')}. The next run finishes or undoes it."
        if undo.obstacles:
            return False, f"Could not roll back, and stopped replacing pods: {'; '.join(undo.obstacles)}."
        task.kept = [step.ref for step in self._plan.steps if kinds.is_precious(step.ref)]
        return True, f"Rolled back {outcome.some([str(ref) for ref, entry in entries.items() if entry.before])}."

    def _rollback_pace(self, daemonset: DaemonSetPlan) -> Pace:
        """No canary for a version that has already run. Pods that were broken before may be so again."""
        pace, status = self._task.options.pace, dig(daemonset.previous, "status") or {}
        tolerated = pace.max_failed_nodes.rounded_down(status.get("desiredNumberScheduled", 0))
        tolerated += 0 if daemonset.pending else status.get("numberUnavailable", 0)
        soak = min(pace.soak, _ROLLBACK_SOAK)
        return replace(pace, batches=(ALL,), topology_key=None, soak=soak, max_failed_nodes=Amount(tolerated))

    def _still_held(self) -> list[str]:
        try:
            held = [each.ref for each in self._plan.daemonsets if ds.is_held(self._task.client.get(each.ref))]
        except UpkeepError:
            return [
                "The API server gave no answer, so a DaemonSet may be left OnDelete. The next good run restores it."
            ]
        return [
            f"{ref} stays OnDelete, so that the failure cannot spread. The next good run restores its update strategy."
            for ref in held
        ]


def recreates(plan: Plan) -> bool:
    """Only when pods would roll or an object would change, so that a second run changes nothing."""
    exists = any(each.live for each in plan.daemonsets)
    changes = plan.rolls or any(step.changes for step in plan.steps if not kinds.is_precious(step.ref))
    reselects = any(refusals.selector_changed(each.predicted, each.live) for each in plan.daemonsets)
    return plan.options.strategy == "recreate" and exists and (changes or reselects)
