"""The order in which kinds are written, and those that are never deleted. Pure functions."""

from __future__ import annotations

from ..._kube.objects import Json, Ref
from ..workloads.kinds import kind_of

# Each may be needed by the ones after it. Kinds not named here follow, then the DaemonSets.
_EARLY = (
    "Namespace",
    "Project",
    "CustomResourceDefinition",
    "PriorityClass",
    "RuntimeClass",
    "StorageClass",
    "ResourceQuota",
    "LimitRange",
    "PodSecurityPolicy",
    "SecurityContextConstraints",
    "ServiceAccount",
    "Secret",
    "ConfigMap",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "ClusterRole",
    "Role",
    "ClusterRoleBinding",
    "RoleBinding",
    "Service",
)
# These send the API server's own traffic to pods, which must run first.
_LATE = ("APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
# Deleting one of these destroys data.
_KINDS_WITH_DATA = ("Namespace", "Project", "CustomResourceDefinition", "PersistentVolume", "PersistentVolumeClaim")
_NEVER_TAKEN_BACK = {
    "CustomResourceDefinition": "a CRD is never taken back, as objects may be stored under its new schema",
    "PersistentVolumeClaim": "a claim is never taken back, as its volume cannot shrink",
}


def rank(obj: Json) -> int:
    kind = obj["kind"]
    return _EARLY.index(kind) if kind in _EARLY else len(_EARLY) + (kind == "DaemonSet") + 2 * (kind in _LATE)


def removal_rank(obj: Json) -> tuple[int, int]:
    """In a release: a custom resource goes while its controller still runs, and that while it has its rights."""
    ref = Ref.of(obj)
    return 0 if is_late(ref) else 3 if is_early(ref) else 2 if kind_of(ref) else 1, -rank(obj)


def is_early(ref: Ref) -> bool:
    return ref.kind in _EARLY


def is_late(ref: Ref) -> bool:
    return ref.kind in _LATE


def holds_data(ref: Ref) -> bool:
    return ref.kind in _KINDS_WITH_DATA


def is_never_taken_back(ref: Ref) -> bool:
    return ref.kind in _NEVER_TAKEN_BACK


def why_it_stays(ref: Ref) -> str:
    return f"{ref} stays as it is now: {_NEVER_TAKEN_BACK[ref.kind]}."


def is_namespace(ref: Ref) -> bool:
    return ref.kind in ("Namespace", "Project")
