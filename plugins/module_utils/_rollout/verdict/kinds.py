"""Which verdict is for which kind of workload."""

from __future__ import annotations

from ..._kube.objects import Ref
from ..workloads.consumed import ConsumedConfig
from ..workloads.daemonset.snapshot import Snapshot as DaemonSetSnapshot
from ..workloads.replicated.snapshot import Snapshot as ReplicatedSnapshot
from .daemonset import DaemonSetVerdict
from .goal import DaemonSetGoal, ReplicatedGoal, WorkloadGoal
from .replicated import ReplicatedVerdict

WorkloadVerdict = DaemonSetVerdict | ReplicatedVerdict


def verdict_on(ref: Ref, snapshot: ConsumedConfig, goal: WorkloadGoal, *, is_restored: bool) -> WorkloadVerdict:
    match snapshot, goal:
        case DaemonSetSnapshot() as daemonset, DaemonSetGoal() as nodes:
            return DaemonSetVerdict(ref, daemonset, nodes, is_restored)
        case ReplicatedSnapshot() as replicated, ReplicatedGoal() as replicas:
            return ReplicatedVerdict(ref, replicated, replicas, is_restored)
    raise TypeError(f"the snapshot and the goal of {ref} are of different kinds")
