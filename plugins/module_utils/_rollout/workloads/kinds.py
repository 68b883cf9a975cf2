"""The kinds of workload that a rollout knows."""

from __future__ import annotations

from ..._kube.objects import Ref
from .daemonset.kind import DaemonSet
from .protocol import Workload
from .replicated.deployment import Deployment
from .replicated.job import Job
from .replicated.kind import Replicated
from .replicated.statefulset import StatefulSet

_REPLICATED = {(each.api_version, each.kind): each for each in (Deployment(), StatefulSet(), Job())}
_ALL: dict[tuple[str, str], Workload] = {**_REPLICATED, (DaemonSet.api_version, DaemonSet.kind): DaemonSet()}


def kind_of(ref: Ref) -> Workload | None:
    return _ALL.get((ref.api_version, ref.kind))


def is_replicated(ref: Ref) -> bool:
    return (ref.api_version, ref.kind) in _REPLICATED


def replicated_kind(ref: Ref) -> Replicated:
    return _REPLICATED[ref.api_version, ref.kind]
