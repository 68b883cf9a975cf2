"""Pods of the right template that may have started with config which is then taken back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ...._kube.objects import Ref
from ...._pods.pod import STALE_CONFIG, Pod
from ...context import Context
from .pod_metadata import patch_pods


def started_since(pods: Iterable[Pod], restarts: Mapping[str, int]) -> list[Pod]:
    """`restarts` has the ready pods of an earlier time, by UID."""
    return [pod for pod in pods if pod.grace is None and pod.restarts > restarts.get(pod.uid, -1)]


def mark(context: Context, workload: Ref, pods: Sequence[Pod]) -> None:
    """On the pod, so that it counts as stale for every later run and for k8s_daemonset_info."""
    unmarked = [pod for pod in pods if not pod.stale_config]
    patch_pods(context, workload, unmarked, {"annotations": {STALE_CONFIG: "1"}})
