"""Takes one DaemonSet back to the state in its journal."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ...._kube.objects import annotation
from ...execution.restore import restore
from ...options import Pace
from ...planning import refusals
from ...verdict.goal import DaemonSetGoal
from .. import pod_template
from ..common.rollback import WorkloadRollback
from . import adoption
from . import spec as ds
from .driver import Driver, goal_for


class Rollback(WorkloadRollback):
    @property
    def goal(self) -> DaemonSetGoal:
        pods = replace(goal_for(self._context, self.before), spared=self._spared, restart=False, proved=self.is_reached)
        return DaemonSetGoal(pods, self._context.watched[self.ref], inputs=self.config)

    def restore_object_alone(self) -> None:
        """And held."""
        live = self._context.client.get(self.ref)
        if live and not refusals.selector_changed(self.before, live):
            restore(self._context, self._entry, hold=True)

    def finish(self, pace: Pace) -> None:
        context = self._context
        live = context.client.get(self.ref)
        if self._entry.is_ours(live) and adoption.is_needed(self.before, live):
            adoption.hand_over(context, self.before)
        driver = Driver(context, self.before, pace, replace(self.goal.pods, proved=True, restarts=self._restarts or {}))
        driver.drains |= bool(context.options.drain and live and ds.is_drain_only(live))
        restored = driver.run(partial(restore, context, self._entry))
        driver.release(restored, annotation(restored, pod_template.FINGERPRINT))
