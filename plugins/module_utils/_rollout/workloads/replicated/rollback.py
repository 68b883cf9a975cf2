"""Takes one Deployment, StatefulSet or Job back to the state in its journal."""

from __future__ import annotations

from collections.abc import Mapping

from ...context import Context
from ...execution import removal
from ...execution.restore import restore
from ...journal.entry import Entry
from ...options import Pace
from ...verdict.goal import ReplicatedGoal
from ..common.rollback import TakenBack, WorkloadRollback
from ..kinds import replicated_kind
from .progress import Progress
from .watcher import Awaited, ReplicatedWatcher


class Rollback(WorkloadRollback):
    def __init__(
        self,
        context: Context,
        entry: Entry,
        pods: Mapping[str, int] | None,
        config: TakenBack,
        watcher: ReplicatedWatcher,
    ) -> None:
        super().__init__(context, entry, pods, config)
        self._watcher, self._kind = watcher, replicated_kind(entry.ref)
        self._staged = self._kind.is_staged(self.before, context.options)
        self._awaited: Awaited | None = None
        self._is_rolled = False

    @property
    def goal(self) -> ReplicatedGoal:
        return ReplicatedGoal(
            staged=self._staged,
            tolerated=self._entry.down,
            inputs=self.config,
            is_rolled=self._is_rolled or bool(self._awaited and self._awaited.deleted),
            is_restoring=self.is_reached,
        )

    def mark_exposed_pods(self) -> None:
        if not self._kind.runs_to_end:
            super().mark_exposed_pods()

    def restore_object_alone(self) -> None:
        """Its controller stops no working pod for one that does not work."""
        self.start(self._context.options.pace)
        self._watcher.forget(self.ref)

    def start(self, pace: Pace) -> None:
        context = self._context
        self._watcher.open(self.ref)
        live = context.client.get(self.ref)
        self._is_rolled |= not self._entry.is_restored(live)
        if live and self._entry.is_ours(live) and self._kind.is_replaced(live, self.before):
            removal.remove_workload(context, live)
        progress = Progress(pace, self._spared, staged=self._staged, tolerated=self._entry.down)
        self._awaited = self._watcher.expect(restore(context, self._entry), progress)

    def finish(self, pace: Pace) -> None:
        self._watcher.wait(self.ref)
