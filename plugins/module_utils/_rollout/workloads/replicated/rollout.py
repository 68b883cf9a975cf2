"""Takes one Deployment, StatefulSet or Job of a plan forwards: writes it, and waits for its controller."""

from __future__ import annotations

from collections.abc import Callable

from ...._errors import UpkeepError
from ...._kube.apply import differs
from ...._kube.objects import Json, annotation
from ...context import Context
from ...execution import removal
from ...planning.workload_plan import Decision, ReplicatedPlan
from ...verdict.goal import ReplicatedGoal
from .. import pod_template
from ..common.rollout import KEEPS_CHANGING, LAPS, WorkloadRollout
from ..outside_edits import outside_edit
from . import replicas
from .job import expires, is_complete
from .progress import Progress
from .watcher import Awaited, ReplicatedWatcher


class Rollout(WorkloadRollout[ReplicatedPlan]):
    is_side_by_side = True

    def __init__(
        self,
        context: Context,
        plan: ReplicatedPlan,
        started: str,
        note: Callable[[Json], None],
        watcher: ReplicatedWatcher,
    ) -> None:
        super().__init__(context, plan, started, note)
        self._watcher = watcher
        self._awaited: Awaited | None = None
        self._decision = Decision([], plan.recorded, None)
        self._is_rolled = False
        self._proved = frozenset(pod.uid for pod in plan.snapshot.pods if pod.ready) - plan.unproved

    @property
    def goal(self) -> ReplicatedGoal:
        return ReplicatedGoal(
            staged=self.plan.staged,
            written=self._live,
            inputs=tuple(self.plan.inputs),
            is_rolled=self._is_rolled or bool(self._awaited and self._awaited.deleted),
            ended=self._ended,
        )

    def start(self) -> None:
        self._watcher.open(self.ref)
        self._write(self._decide(), is_first=True)

    def finish(self) -> None:
        context = self._context
        for _ in range(LAPS):
            if self._awaited:
                self._watcher.wait(self.ref)
            if again := self._after_edits(self._decision):
                self._write(again)
                continue
            fingerprint = self._decision.fingerprint
            fingerprint = fingerprint.once_ready(context.reader.inputs(fingerprint.pending))
            if (self._ended and expires(self._ended)) or fingerprint.text == annotation(
                self._live, pod_template.FINGERPRINT
            ):
                return
            self._write(Decision([], fingerprint, None))
            self._watcher.wait(self.ref)
            return
        raise UpkeepError(KEEPS_CHANGING)

    def roll_again(self) -> None:
        self._write(self._decision._replace(reasons=[]))
        self.finish()

    @property
    def _ended(self) -> Json | None:
        live = (self._awaited and self._awaited.ended) or self._live
        return live if expires(live) and (is_complete(live) or self.plan.kind.has_given_up(live or {})) else None

    def _write(self, decision: Decision, *, is_first: bool = False) -> None:
        context, plan = self._context, self.plan
        found = context.client.get(self.ref)
        live = found or self._ended
        if edit := outside_edit(self._live, live):
            raise UpkeepError(f"{edit} while this task ran")
        base = plan.predicted if is_first else live or {}
        after = decision.applied_to(base)
        self.is_reached, self._decision = True, decision
        self._is_rolled = self.goal.is_rolled
        if live and plan.is_replaced(live, after):
            removal.remove_workload(context, live)
            written = self._apply(decision, None)
        elif found is None and live:  # a Job that has finished, and that its TTL has removed
            self._awaited = None
            return
        elif live and not differs(plan.live if is_first else live, after):
            written = live
        elif live and not (is_first and plan.desired):
            written = context.client.amend(live, decision.applied_to(live))
        else:
            written = self._apply(decision, live)
        is_new = live is None or live["metadata"]["uid"] != written["metadata"]["uid"]
        context.changed |= is_new or differs(live, written)
        self._is_rolled |= is_new or (live or {})["spec"] != written["spec"]
        self._live = written
        self._note(written)
        if self._awaited and not is_first:
            self._proved |= {pod.uid for pod in self._watcher.snapshot(written).pods if pod.ready}
        self._awaited = self._watcher.expect(written, Progress(context.options.pace, self._proved, staged=plan.staged))

    def _apply(self, decision: Decision, live: Json | None) -> Json:
        manifest = self.plan.desired or {}
        manifest = replicas.as_in(manifest, live) if self.plan.keeps_replicas else manifest
        return self._context.applier.apply(decision.applied_to(manifest), live)
