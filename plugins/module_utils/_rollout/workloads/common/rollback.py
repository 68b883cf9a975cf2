"""What an undo asks of one workload in a journal."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ...._kube.objects import Ref
from ...context import Context
from ...journal.entry import Entry
from ...options import Pace
from ...verdict.goal import WorkloadGoal
from .. import pod_template
from ..fingerprint import uses
from . import stale_config


class TakenBack(NamedTuple):
    changed: Collection[Ref]  # what the rollout wrote new data to
    already_back: Collection[Ref]  # the part of it that had its old data again when the rollback began


class WorkloadRollback:
    """`pods` are the journal's."""

    def __init__(self, context: Context, entry: Entry, pods: Mapping[str, int] | None, config: TakenBack) -> None:
        self._context, self._entry, self.ref = context, entry, entry.ref
        self.before = entry.before or {}
        self.config = tuple(use.ref for use in uses(self.before))
        self.is_reached = False  # its pods may differ from those of before
        self._spared = frozenset(pods or ())
        self._changed = set(self.config).intersection(config.changed)
        self._already_back = self._changed.intersection(config.already_back)
        # An old pod whose container restarted under the new data has read it.
        self._restarts = pods if self._changed else None

    @property
    def goal(self) -> WorkloadGoal:
        raise NotImplementedError

    def mark_exposed_pods(self) -> None:
        """Without those of the failed template, which are stale anyway."""
        if self._restarts is None:
            return
        snapshot = self._context.reader.workload(self.ref, self._already_back)
        if (live := snapshot.live) is None:
            return
        is_old = pod_template.has_template(live, pod_template.template(self.before))
        failed = {pod.uid for pod in snapshot.current_pods} if self._entry.is_ours(live) and not is_old else ()
        exposed = [
            pod
            for pod in stale_config.started_since(snapshot.pods, self._restarts)
            if pod.uid not in failed
            and not all(ref in snapshot.inputs and snapshot.started_with(pod, ref) for ref in self._changed)
        ]
        stale_config.mark(self._context, self.ref, exposed)
        self.is_reached |= bool(exposed)

    def restore_object_alone(self) -> None:
        """Where new pods of the old template would be no good either."""
        raise NotImplementedError

    def start(self, pace: Pace) -> None:
        """Does what needs no watching."""

    def finish(self, pace: Pace) -> None:
        raise NotImplementedError
