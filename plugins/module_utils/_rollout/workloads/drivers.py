"""Which code previews, rolls out and rolls back which kind of workload."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ..._kube.objects import Json, Ref
from ..context import Context
from ..journal.entry import Entry
from ..planning.plan import Plan
from .common.preview import WorkloadPreview
from .common.rollback import TakenBack, WorkloadRollback
from .common.rollout import WorkloadRollout
from .daemonset.preview import Preview as DaemonSetPreview
from .daemonset.rollback import Rollback as DaemonSetRollback
from .daemonset.rollout import Rollout as DaemonSetRollout
from .kinds import is_replicated
from .replicated.preview import Preview as ReplicatedPreview
from .replicated.rollback import Rollback as ReplicatedRollback
from .replicated.rollout import Rollout as ReplicatedRollout
from .replicated.watcher import ReplicatedWatcher

Rollout = WorkloadRollout[Any]
SharedWatcher = ReplicatedWatcher  # for all the workloads that go side by side


def previews(context: Context, plan: Plan) -> list[WorkloadPreview[Any]]:
    return [
        *(ReplicatedPreview(context, plan, each) for each in plan.replicated),
        *(DaemonSetPreview(context, plan, each) for each in plan.daemonsets),
    ]


def rollouts(
    context: Context, plan: Plan, note: Callable[[Json], None], journal: Mapping[Ref, Entry], watcher: SharedWatcher
) -> list[Rollout]:
    return [
        *(ReplicatedRollout(context, each, plan.timestamp, note, watcher) for each in plan.replicated),
        *(DaemonSetRollout(context, plan, each, note, journal) for each in plan.daemonsets),
    ]


def rollback(
    context: Context, entry: Entry, pods: Mapping[str, int] | None, config: TakenBack, watcher: SharedWatcher
) -> WorkloadRollback:
    if is_replicated(entry.ref):
        return ReplicatedRollback(context, entry, pods, config, watcher)
    return DaemonSetRollback(context, entry, pods, config)
