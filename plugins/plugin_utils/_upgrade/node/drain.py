"""The command that drains a node, and why it failed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ....module_utils._kube.objects import Json, dig, selects
from ..pods import must_be_evicted, name_of
from ..preflight.findings import NAMES_SHOWN

CLIENTS = {
    "kubeadm": ("kubectl", "drain", "--kubeconfig=/etc/kubernetes/admin.conf", "--delete-emptydir-data"),
    "openshift3": ("oc", "adm", "drain", "--config=/etc/origin/master/admin.kubeconfig", "--delete-local-data"),
}


def drain_command(platform: str, node: str, seconds: float) -> list[str]:
    # To both clients a time-out of 0 means for ever.
    return [*CLIENTS[platform], "--force", "--ignore-daemonsets", f"--timeout={max(1, round(seconds))}s", node]


def obstacles(pods: Iterable[Json], budgets: Sequence[Json]) -> list[str]:
    """Why each pod is still on the node."""
    causes = [f"pod {name_of(pod)} {_cause(pod, budgets)}" for pod in pods if must_be_evicted(pod)]
    more = [f"{len(causes) - NAMES_SHOWN} more pods remain"] if len(causes) > NAMES_SHOWN else []
    return causes[:NAMES_SHOWN] + more


def _cause(pod: Json, budgets: Sequence[Json]) -> str:
    metadata = pod["metadata"]
    if metadata.get("deletionTimestamp"):
        finalizers = ", ".join(metadata.get("finalizers") or ())
        return f"waits for the finalizer {finalizers}" if finalizers else "is still terminating"
    covering = [
        budget
        for budget in budgets
        if budget["metadata"]["namespace"] == metadata["namespace"]
        and selects(budget["spec"]["selector"], metadata.get("labels") or {})
    ]
    if len(covering) > 1:
        return f"has several PodDisruptionBudgets ({', '.join(map(name_of, covering))}), which forbids eviction"
    if not covering:
        return "was not evicted"
    healthy, needed = (dig(covering[0], "status", key) or 0 for key in ("currentHealthy", "desiredHealthy"))
    return f"is held by PodDisruptionBudget {name_of(covering[0])} ({healthy} healthy, {needed} needed)"
