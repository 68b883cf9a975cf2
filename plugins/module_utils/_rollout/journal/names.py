"""Names of the objects that the module keeps beside a DaemonSet. Pure functions."""

from __future__ import annotations

import hashlib

from ..._kube.objects import Json, Ref

JOURNAL, KEY, LOCK, PREPULL = "journal", "key", "lock", "prepull"
_KINDS = {
    JOURNAL: ("v1", "Secret"),
    KEY: ("v1", "Secret"),
    LOCK: ("v1", "ConfigMap"),
    PREPULL: ("apps/v1", "DaemonSet"),
}
_LONGEST_LABEL = 63


def ref(purpose: str, daemonset: Ref, suffix: str = "") -> Ref:
    return Ref(*_KINDS[purpose], f"upkeep-{purpose}-{_short(daemonset.name)}{suffix}", daemonset.namespace)


def label(purpose: str) -> str:
    return f"upkeep.cluster/{purpose}"


def labels(purpose: str, daemonset: Ref) -> dict[str, str]:
    return {label(purpose): _short(daemonset.name)}


def new(purpose: str, daemonset: Ref, suffix: str = "", **fields: object) -> Json:
    api_version, kind, name, namespace = ref(purpose, daemonset, suffix)
    metadata = {"name": name, "namespace": namespace, "labels": labels(purpose, daemonset)}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def _short(name: str) -> str:
    return (
        name
        if len(name) <= _LONGEST_LABEL
        else f"{name[:50].rstrip('.-')}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    )
