"""The order in which kinds are written, and those that are never deleted. Pure functions."""

from __future__ import annotations

from ..._kube.objects import Json, Ref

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
_PRECIOUS = ("Namespace", "Project", "CustomResourceDefinition", "PersistentVolume", "PersistentVolumeClaim")


def rank(obj: Json) -> int:
    kind = obj["kind"]
    return _EARLY.index(kind) if kind in _EARLY else len(_EARLY) + (kind == "DaemonSet") + 2 * (kind in _LATE)


def is_late(ref: Ref) -> bool:
    return ref.kind in _LATE


def is_precious(ref: Ref) -> bool:
    return ref.kind in _PRECIOUS


def is_namespace(ref: Ref) -> bool:
    return ref.kind in ("Namespace", "Project")
