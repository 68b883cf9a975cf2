"""Takes one DaemonSet of a plan forwards: writes it, has its pods replaced, and gives its strategy back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from ...._errors import UpkeepError
from ...._kube.apply import differs
from ...._kube.last_writer import someone_else
from ...._kube.objects import Json, Ref, content, dig
from ...context import Context
from ...execution import removal
from ...execution.restore import restore
from ...journal.entry import Entry, signature
from ...options import ALL, Amount, Pace
from ...planning.plan import Plan
from ...planning.planner import timestamp
from ...planning.workload_plan import DaemonSetPlan, Decision
from ...verdict.goal import DaemonSetGoal
from ..common.rollout import KEEPS_CHANGING, LAPS, WorkloadRollout
from ..fingerprint import Fingerprint
from ..outside_edits import outside_edit
from . import adoption, pausing, prepull
from . import spec as ds
from .batches import BatchRules
from .driver import Driver, goal_for
from .pause import Pause, manifest_digest


class Rollout(WorkloadRollout[DaemonSetPlan]):
    def __init__(
        self,
        context: Context,
        task: Plan,
        plan: DaemonSetPlan,
        note: Callable[[Json], None],
        journal: Mapping[Ref, Entry],
    ) -> None:
        super().__init__(context, plan, task.timestamp, note)
        self._canary_nodes, self._journal = task.canary_nodes, journal
        self._is_paused = False
        self._watched = context.watched[self.ref]
        self._watched.earlier = frozenset(pod.uid for pod in plan.snapshot.pods)
        self._installed: Decision | None = None

    @property
    def goal(self) -> DaemonSetGoal:
        pods = goal_for(self._context, self.plan.predicted)
        return DaemonSetGoal(pods, self._watched, self._live, tuple(self.plan.inputs), self._is_paused)

    @property
    def rollback_pace(self) -> Pace:
        """No canary for a version that has already run. Pods that were broken before may be so again."""
        pace, status = super().rollback_pace, dig(self.plan.previous, "status") or {}
        tolerated = pace.max_failed_nodes.rounded_down(status.get("desiredNumberScheduled", 0))
        if not (self.plan.pending or self.plan.snapshot.last_good_template):
            tolerated += status.get("numberUnavailable", 0)
        return replace(
            pace, batches=(ALL,), topology_key=None, canary_selector=None, max_failed_nodes=Amount(tolerated)
        )

    def prepare(self) -> None:
        if self.plan.pending:
            removal.remove_prepull_helper(self._context, self.ref)
        if self.plan.pause:
            pausing.check_canary(self._context, self.plan.snapshot)
        if not self.plan.stays_paused:
            super().prepare()

    def mark_exposed_pods(self) -> None:
        if not self.plan.pause:
            super().mark_exposed_pods()

    def pull_images(self) -> None:
        if self._context.options.prepull and self._live and not self.plan.stays_paused:
            prepull.pull(self._context, self._live, self.plan.predicted)

    def hand_over_for_removal(self) -> Json | None:
        live, self._live, self.is_reached = self._live, None, True
        self.plan.desired = self.plan.desired or content(self.plan.predicted)
        return live

    def start(self) -> None:
        """In a release, a new one is written at once: another workload may need its pods."""
        plan = self.plan
        if self._context.options.release and plan.desired and plan.previous is None:
            self.check_unchanged()
            decision = self._installed = self._decide()
            self._write(decision.applied_to(plan.desired), decision.applied_to(plan.predicted), may_hold=False)

    def finish(self) -> None:
        context, plan = self._context, self.plan
        self.check_unchanged()
        if plan.stays_paused:
            self._is_paused = context.paused = True
            return
        if self._installed:
            self._roll_until_config_holds(None, self._live or {}, self._installed, is_first=False)
            return
        decision = self._decide()
        if plan.previous and not self.is_reached and adoption.is_needed(plan.predicted, self._live):
            self.is_reached, self._live = True, None
            adoption.hand_over(context, plan.predicted)
        self._roll_until_config_holds(plan.desired, plan.predicted, decision, is_first=True)

    def roll_again(self) -> None:
        if self._is_paused:  # a canary is not made good
            return
        live = self._live or {}
        decision = Decision([], Fingerprint.read(live, self.plan.recorded.key), None)
        self._roll_until_config_holds(None, live, self._after_edits(decision) or decision, is_first=False)

    def hold_again(self) -> None:
        """Only once: we do not fight whoever took the hold away."""
        live = self._context.client.get(self.ref) if self._watched.lost_hold_to else None
        if live and not outside_edit(self._live, live):
            self._context.client.amend(live, ds.held(live))

    def _roll_until_config_holds(self, desired: Json | None, base: Json, decision: Decision, *, is_first: bool) -> None:
        context = self._context
        for _ in range(LAPS):
            after = decision.applied_to(base)
            goal = replace(goal_for(context, after), unproved=self.plan.unproved if is_first else frozenset())
            driver = Driver(context, after, context.options.pace, goal, self._rules(after, is_first=is_first))
            body = desired and decision.applied_to(desired)
            self._live = driver.run(partial(self._write, body, after), None if is_first else self._watched.earlier)
            again = self._after_edits(decision)
            if again is None:
                fingerprint = decision.fingerprint.once_ready(context.reader.inputs(decision.fingerprint.pending))
                if driver.pause:
                    self._pause(driver.pause._replace(fingerprint=fingerprint.text))
                else:
                    self._live = driver.release(self._live, fingerprint.text)
                return
            desired, base, decision, is_first = None, ds.released(self._live), again, False
        raise UpkeepError(KEEPS_CHANGING)

    def _rules(self, after: Json, *, is_first: bool) -> BatchRules:
        options, entry = self._context.options, self._journal.get(self.ref)
        return BatchRules(
            self._canary_nodes,
            done=self.plan.pause.batches if self.plan.pause and is_first else 0,
            pause_after=options.pause_after if pausing.holds_back(entry.before if entry else None, after) else None,
            is_checked=bool(options.checks),
        )

    def _pause(self, pause: Pause) -> None:
        context, plan = self._context, self.plan
        pause = pause._replace(
            since=timestamp(),
            manifest=manifest_digest(plan.desired) if plan.desired else None,
            is_restart=context.options.state == "restarted" or bool(plan.pause and plan.pause.is_restart),
        )
        self._live = restore(context, self._journal[self.ref], hold=True, annotations={ds.PAUSED: pause.text})
        self._is_paused = context.paused = True
        if plan.pending:
            self._live = pausing.undo_earlier_canaries(context, self._live, plan.pending.pods or {})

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
        self._live = context.client.amend(written, ds.unpaused(written))
        return self._live
