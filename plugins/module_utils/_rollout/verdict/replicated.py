"""The verdict on one Deployment, StatefulSet or Job."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from ..._kube.objects import Ref
from ..output.result import Outcome
from ..workloads.outside_edits import outside_edit
from ..workloads.replicated.container_output import fit_to_show
from ..workloads.replicated.snapshot import Snapshot
from ..workloads.replicated.trouble import Troubles
from .goal import ReplicatedGoal


@dataclass(frozen=True)
class ReplicatedVerdict:
    ref: Ref
    read: Snapshot
    goal: ReplicatedGoal
    is_restored: bool = False  # the object is back as it was before the rollout

    @cached_property
    def snapshot(self) -> Snapshot:
        return fit_to_show(self.read if self.read.live else replace(self.read, live=self.goal.ended))

    @property
    def outside_edit(self) -> str | None:
        return outside_edit(self.goal.written, self.snapshot.live) if self.goal.written else None

    @cached_property
    def unfinished(self) -> str | None:
        """Why its pods are not what the goal asks for."""
        snapshot, kind, goal = self.snapshot, self.snapshot.kind, self.goal
        unfinished = kind.unfinished(snapshot, staged=goal.staged, tolerated=goal.tolerated)
        if unfinished is None:
            return self._edited
        troubles = Troubles(max_failures=1)
        for event in snapshot.events:
            troubles.recall(event)
        troubles.see(snapshot, 0)
        trouble = troubles.present(snapshot)
        return (kind.failure(snapshot, staged=goal.staged) or unfinished) + (f": {trouble.cause}" if trouble else "")

    @property
    def stale(self) -> str | None:
        """Why old pods stay, though it is finished."""
        return self.snapshot.kind.why_stale(self.snapshot)

    @property
    def left(self) -> str | None:
        snapshot, kind = self.snapshot, self.snapshot.kind
        if not (snapshot.live and self.unfinished) or kind.runs_to_end:
            return None
        old = sum(pod.ready for pod in snapshot.old_pods)
        of_old = f", {old} of them of an old revision" if old else ""
        return f"{self.ref} has {kind.available(snapshot)} of {kind.wanted(snapshot)} pods available{of_old}."

    @property
    def is_restoring(self) -> bool:
        return self.goal.is_restoring

    def fill(self, outcome: Outcome) -> None:
        goal = self.goal
        if self.snapshot.live is None:
            outcome.state, outcome.reason = "restored" if goal.is_rolled else "skipped", "it does not exist"
        elif self.unfinished or self.stale:
            outcome.state, outcome.reason = "skipped" if self.unfinished else "stale", self.unfinished or self.stale
        else:
            outcome.state = ("restored" if self.is_restored else "updated") if goal.is_rolled else "unchanged"
            outcome.reason = None

    @property
    def _edited(self) -> str | None:
        edited = self.snapshot.edited
        return f"{edited[0]} changed after its pods started" if edited and not self.goal.staged else None
