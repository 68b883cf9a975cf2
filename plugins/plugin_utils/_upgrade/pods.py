"""Plain questions about Pods and Nodes."""

from __future__ import annotations

from collections.abc import Iterable

from ...module_utils._kube.objects import Json, annotation, controller_of, dig

COMPONENT_LABELS = {"kubeadm": "component", "openshift3": "openshift.io/component"}
CONTROL_PLANE = {
    "kubeadm": ("kube-apiserver", "kube-controller-manager", "kube-scheduler"),
    "openshift3": ("api", "controllers"),
}


def ready_condition(obj: Json) -> Json:
    return next((each for each in dig(obj, "status", "conditions") or () if each["type"] == "Ready"), {})


def is_ready(obj: Json) -> bool:
    return ready_condition(obj).get("status") == "True" and not obj["metadata"].get("deletionTimestamp")


def name_of(obj: Json) -> str:
    return f"{obj['metadata']['namespace']}/{obj['metadata']['name']}"


def node_of(pod: Json) -> str:
    return str(pod["spec"].get("nodeName", ""))


def image_of(pod: Json) -> str:
    return str(pod["spec"]["containers"][0]["image"])


def component_of(pod: Json, platform: str) -> str | None:
    label: str | None = dig(pod, "metadata", "labels", COMPONENT_LABELS[platform])
    return label if pod["metadata"]["namespace"] == "kube-system" else None


def control_plane_pods(pods: Iterable[Json], platform: str) -> list[Json]:
    return [pod for pod in pods if component_of(pod, platform) in CONTROL_PLANE[platform]]


def resident(pod: Json) -> str | None:
    """For a pod that a drain leaves in place, a name that its successor will share."""
    owner = controller_of(pod) or {}
    if owner.get("kind") == "DaemonSet":
        return f"{pod['metadata']['namespace']}/{owner['name']}"
    return name_of(pod) if annotation(pod, "kubernetes.io/config.mirror") else None


def must_be_evicted(pod: Json) -> bool:
    return not resident(pod) and dig(pod, "status", "phase") not in ("Succeeded", "Failed")


def trouble(pod: Json) -> str:
    statuses = dig(pod, "status", "containerStatuses") or ()
    return next(filter(None, (dig(status, "state", "waiting", "reason") for status in statuses)), "not ready")
