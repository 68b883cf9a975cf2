"""Takes one DaemonSet back to the state in its journal."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from ...._kube.objects import Ref, annotation
from ...context import Context
from ...execution.restore import restore
from ...journal.state import Journal
from ...options import Pace
from ...planning import refusals
from ...verdict.goal import DaemonSetGoal
from ..fingerprint import uses
from . import adoption, stale_config
from . import spec as ds
from .driver import Driver, goal_for


class Rollback:
    """`changed_config` is what the rollout wrote new data to, and what is now being taken back.

    `already_back` is the part of it that had its old data again when this rollback began.
    """

    def __init__(
        self, context: Context, journal: Journal, changed_config: Collection[Ref], already_back: Collection[Ref]
    ) -> None:
        self._context, self._entry, self.ref = context, journal.entry, journal.daemonset
        self.before = journal.entry.before or {}
        self.config = tuple(use.ref for use in uses(self.before))
        self.is_reached = False  # its pods may differ from those of before
        self._changed = set(self.config).intersection(changed_config)
        self._already_back = self._changed.intersection(already_back)
        # An old pod whose container restarted under the new data has read it.
        self._restarts = journal.pods if self._changed else None
        self._pods = replace(goal_for(context, self.before), spared=frozenset(journal.pods or ()), restart=False)

    @property
    def goal(self) -> DaemonSetGoal:
        pods = replace(self._pods, proved=self.is_reached)
        return DaemonSetGoal(pods, self._context.watched[self.ref], inputs=self.config)

    def mark_exposed_pods(self) -> None:
        """Without those of the failed template, which are stale anyway."""
        context = self._context
        if self._restarts is None or (live := context.client.get(self.ref)) is None:
            return
        snapshot = context.reader.snapshot(live, self._already_back)
        is_undone = self._entry.is_ours(live) and not ds.has_template(live, ds.template(self.before))
        pods = [pod for pod in snapshot.pods if not (is_undone and pod.revision in snapshot.hashes)]
        exposed = [
            pod
            for pod in stale_config.started_since(pods, self._restarts)
            if not all(ref in snapshot.inputs and snapshot.started_with(pod, ref) for ref in self._changed)
        ]
        stale_config.mark(context, self.ref, exposed)
        self.is_reached |= bool(exposed)

    def restore_object_alone(self) -> None:
        """Held, where new pods of the old template would be no good either."""
        live = self._context.client.get(self.ref)
        if live and not refusals.selector_changed(self.before, live):
            restore(self._context, self._entry, hold=True)

    def run(self, pace: Pace) -> None:
        context = self._context
        live = context.client.get(self.ref)
        if self._entry.is_ours(live) and adoption.is_needed(self.before, live):
            adoption.hand_over(context, self.before)
        driver = Driver(context, self.before, pace, replace(self._pods, proved=True, restarts=self._restarts or {}))
        restored = driver.run(partial(restore, context, self._entry))
        driver.release(restored, annotation(restored, ds.FINGERPRINT))
