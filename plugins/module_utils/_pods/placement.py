"""Which nodes a DaemonSet's pods belong on, as its controller decides it. Pure functions."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum

from .._kube.objects import Json, dig, requirement_holds
from .pod import Node, Taint

_ALWAYS_TOLERATED = {
    *((f"node.kubernetes.io/{name}", "NoExecute") for name in ("not-ready", "unreachable")),
    *(
        (f"node.kubernetes.io/{name}", "NoSchedule")
        for name in ("disk-pressure", "memory-pressure", "pid-pressure", "unschedulable")
    ),
}
_NO_NETWORK = ("node.kubernetes.io/network-unavailable", "NoSchedule")
_NOT_READY = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")


class Fit(Enum):
    RUN = "run"
    KEEP = "keep"  # a running pod stays, but would have no successor
    NO = "no"


def fit(pod_spec: Json, node: Node, project_labels: Mapping[str, str] | None = None) -> Fit:
    """A node that is down is judged as it will be once it is back."""
    if not selects_node(pod_spec, node, project_labels):
        return Fit.NO
    effects = {
        taint.effect
        for taint in node.taints
        if (node.ready or taint.key not in _NOT_READY) and not _daemon_tolerates(taint, pod_spec)
    }
    if "NoExecute" in effects:
        return Fit.NO
    return Fit.KEEP if "NoSchedule" in effects else Fit.RUN


def selects_node(pod_spec: Json, node: Node, project_labels: Mapping[str, str] | None = None) -> bool:
    wanted = {**(project_labels or {}), **(pod_spec.get("nodeSelector") or {})}
    affinity = dig(pod_spec, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
    return (
        (pod_spec.get("nodeName") or node.name) == node.name
        and wanted.items() <= node.labels.items()
        and (not affinity or node_selector_matches(affinity, node))
    )


def node_selector_matches(selector: Json, node: Node) -> bool:
    return any(
        (term.get("matchExpressions") or term.get("matchFields"))
        and all(requirement_holds(each, node.labels) for each in term.get("matchExpressions") or ())
        and all(requirement_holds(each, {"metadata.name": node.name}) for each in term.get("matchFields") or ())
        for term in selector.get("nodeSelectorTerms") or ()
    )


def project_labels(namespace: Json | None) -> dict[str, str]:
    """The node labels that OpenShift demands of every pod in a project."""
    terms = (dig(namespace, "metadata", "annotations", "openshift.io/node-selector") or "").split(",")
    return {key.strip(): value.strip(" =") for key, _, value in (term.partition("=") for term in terms) if key.strip()}


def _daemon_tolerates(taint: Taint, pod_spec: Json) -> bool:
    if (taint.key, taint.effect) in _ALWAYS_TOLERATED:
        return True
    if (taint.key, taint.effect) == _NO_NETWORK and pod_spec.get("hostNetwork"):
        return True
    return tolerates(taint, pod_spec)


def tolerates(taint: Taint, pod_spec: Json) -> bool:
    return any(
        (toleration.get("effect") or taint.effect) == taint.effect
        and (toleration.get("key") or taint.key) == taint.key
        and (toleration.get("operator") == "Exists" or (toleration.get("value") or "") == taint.value)
        for toleration in pod_spec.get("tolerations") or ()
    )
