"""Plain questions about Pods and Nodes."""

from __future__ import annotations

from functools import partial

from .._kube.objects import Json, annotation, controller_of, dig
from .._kube.status import is_ready
from .._text import first_few

NAMES_SHOWN = 5
few = partial(first_few, limit=NAMES_SHOWN)


def is_serving(obj: Json) -> bool:
    """Ready, and not being deleted."""
    return is_ready(obj) and not obj["metadata"].get("deletionTimestamp")


def name_of(obj: Json) -> str:
    return f"{obj['metadata']['namespace']}/{obj['metadata']['name']}"


def node_of(pod: Json) -> str:
    """Empty until the pod is scheduled, also for one of a DaemonSet."""
    return str(pod["spec"].get("nodeName", ""))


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
