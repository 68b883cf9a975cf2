"""The server's refusals that do not say what to change, in words that do. They quote no value. Pure functions."""

from __future__ import annotations

import re

from .._text import first_few
from .dependencies import missing_role
from .merge import is_equivalent
from .objects import Json, differences

_DUPLICATE = re.compile(r"\.(\S+): duplicate entries for key \[(.*)\]")
_CAUSE = re.compile(
    r"(?:is invalid: \[?|, )([A-Za-z][-\w./\[\]]*): "
    r"(?=Invalid value|Forbidden|Required value|Unsupported value|Duplicate value|Too long|Too many|Not found)"
)
_IMMUTABLE = re.compile(
    r"immutable|may not (be )?change|cannot (be )?change|updates to .* are forbidden|can not be less than",
    re.IGNORECASE,
)
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
# The server blames the whole `spec` of these kinds, though some of it may change.
_MUTABLE = {
    "StatefulSet": {
        "minReadySeconds",
        "ordinals",
        "persistentVolumeClaimRetentionPolicy",
        "replicas",
        "revisionHistoryLimit",
        "template",
        "updateStrategy",
    },
    "PersistentVolumeClaim": {"resources", "volumeAttributesClassName"},
}
_HOLDS_DATA = "give the object a new name and move the data. Deleting it can destroy the data"
_REMEDIES = {
    "Job": "give the Job a new name, or delete it and run again. Either way it runs anew",
    "Service": "delete the Service and run again. It gets a new address unless the manifest names one",
    "StatefulSet": "delete it with `kubectl delete --cascade=orphan`, which keeps its pods and claims, and run again",
    "CustomResourceDefinition": _HOLDS_DATA,
    "PersistentVolume": _HOLDS_DATA,
    "PersistentVolumeClaim": _HOLDS_DATA,
}


def explained(refusal: str, desired: Json, live: Json | None) -> str | None:
    if role := missing_role(desired, refusal):
        return f"its {role[0]} {role[1]} does not exist, and this user may bind only a role that does."
    return _duplicates(refusal) or (_immutable(refusal, desired, live) if live else None)


def immutable_fields(refusal: str) -> list[str]:
    return [field for field, reason in _causes(refusal) if _IMMUTABLE.search(reason)]


def _causes(refusal: str) -> list[tuple[str, str]]:
    parts = _CAUSE.split(refusal)
    return [(field, _QUOTED.sub("", reason)) for field, reason in zip(parts[1::2], parts[2::2], strict=True)]


def _duplicates(refusal: str) -> str | None:
    found = _DUPLICATE.findall(refusal)
    if not found:
        return None
    listed = first_few(f"{place} lists {key.removeprefix('=')} twice" for place, key in found)
    hints = {
        "env": " Of two variables with one name, a container gets the last.",
        "ports": " One number and protocol can have only one name.",
    }
    lists = {place.rpartition(".")[2] for place, _ in found}
    hint = "".join(text for name, text in hints.items() if name in lists)
    return f"{listed}. Server-side apply cannot tell such entries apart, so keep one of them.{hint}"


def _immutable(refusal: str, desired: Json, live: Json) -> str | None:
    frozen = immutable_fields(refusal)
    if not frozen:
        return None
    changed = [
        each.field
        for each in differences(desired, live)
        if not is_equivalent(each) and not _MUTABLE.get(desired["kind"], set()).intersection(each.path[1:2])
    ]
    within = [path for path in changed if path.startswith(tuple(f"{field}." for field in frozen))]
    detail = f" (the manifest changes {first_few(within, 5)})" if within else ""
    remedy = _REMEDIES.get(desired["kind"], "delete the object and run again")
    others = [field for field, _ in _causes(refusal) if field not in frozen]
    also = f" The server also refuses {first_few(others)}." if others else ""
    return f"{first_few(frozen)} is immutable{detail}. Keep the old value, or {remedy}.{also}"
