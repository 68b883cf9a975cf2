"""Names of the objects that the module keeps beside a DaemonSet or a release. Pure functions."""

from __future__ import annotations

import hashlib

from ..._kube.objects import Json, Ref, is_release

HISTORY, JOURNAL, KEY, LOCK, PREPULL = "history", "journal", "key", "lock", "prepull"
_KINDS = {
    HISTORY: ("v1", "Secret"),
    JOURNAL: ("v1", "Secret"),
    KEY: ("v1", "Secret"),
    LOCK: ("v1", "ConfigMap"),
    PREPULL: ("apps/v1", "DaemonSet"),
}
_LONGEST_LABEL = 63


def ref(purpose: str, owner: Ref, suffix: str = "") -> Ref:
    return Ref(*_KINDS[purpose], f"upkeep-{_word(purpose, owner)}-{_short(owner.name)}{suffix}", owner.namespace)


def label(purpose: str) -> str:
    return f"upkeep.cluster/{purpose}"


def labels(purpose: str, owner: Ref) -> dict[str, str]:
    return {label(_word(purpose, owner)): _short(owner.name)}


def new(purpose: str, owner: Ref, suffix: str = "", **fields: object) -> Json:
    api_version, kind, name, namespace = ref(purpose, owner, suffix)
    metadata = {"name": name, "namespace": namespace, "labels": labels(purpose, owner)}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def _word(purpose: str, owner: Ref) -> str:
    """No DaemonSet's name leads to that of a release's object."""
    return f"release-{purpose}" if is_release(owner) else purpose


def _short(name: str) -> str:
    return (
        name
        if len(name) <= _LONGEST_LABEL
        else f"{name[:50].rstrip('.-')}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    )
