"""Which pods may be evicted now, and why one was not. Pure."""

from __future__ import annotations

from collections.abc import Sequence

from .._kube.objects import Json, dig, selects
from .pods import is_serving, name_of
from .workloads.model import Workload


def last_ready_pod(workload: Workload, leaving: Sequence[Json]) -> Json | None:
    """The one to keep for now, of the workload's pods that are `leaving` the node, if all its ready ones are."""
    uids = {pod["metadata"]["uid"] for pod in leaving}
    ready = [pod for pod in workload.pods if is_serving(pod)]
    if workload.is_gone or workload.replicas in (0, 1) or not all(pod["metadata"]["uid"] in uids for pod in ready):
        return None
    # A StatefulSet makes its pods in order, so its first is the one to keep.
    return min(ready, key=lambda pod: (len(name_of(pod)), name_of(pod)), default=None)


def covering_budgets(pod: Json, budgets: Sequence[Json]) -> list[Json]:
    metadata = pod["metadata"]
    return [
        budget
        for budget in budgets
        if budget["metadata"]["namespace"] == metadata["namespace"]
        and selects(budget["spec"]["selector"], metadata.get("labels") or {})
    ]


def refusal_cause(pod: Json, budgets: Sequence[Json], refusal: str) -> str:
    """Reads on from "the pod"."""
    covering = covering_budgets(pod, budgets) if "disruption" in refusal.lower() else []
    if len(covering) > 1:
        return f"has several PodDisruptionBudgets ({', '.join(map(name_of, covering))}), which forbids eviction"
    if not covering:
        return f"was not evicted ({refusal})"
    healthy, needed = (dig(covering[0], "status", key) or 0 for key in ("currentHealthy", "desiredHealthy"))
    return f"is held by PodDisruptionBudget {name_of(covering[0])} ({healthy} healthy, {needed} needed)"


def termination_cause(pod: Json) -> str:
    finalizers = ", ".join(pod["metadata"].get("finalizers") or ())
    return f"waits for the finalizer {finalizers}" if finalizers else "is still terminating"
