"""Helm 4 applies on the server's side, and refuses to change a field that another manager has. Pure functions."""

from __future__ import annotations

from .._annotations import is_mark
from . import field_sets as fields
from .field_sets import entries, members
from .objects import FIELD_MANAGER, Json

_MANAGER = {"manager": "helm", "operation": "Apply"}


def is_helms(entry: Json) -> bool:
    return _MANAGER.items() <= entry.items()


def is_applied_by_helm(live: Json | None) -> bool:
    return any(map(is_helms, entries(live or {})))


def given_to_helm(live: Json) -> list[Json] | None:
    """The `managedFields` in which Helm has all of ours but our marks. None if it has them already."""
    ours = {path for entry in entries(live) if entry.get("manager") == FIELD_MANAGER for path in members(entry)}
    marks = {path for path in ours if is_mark(path[-1].removeprefix("f:"))}
    if ours == marks:
        return None
    helms = {path for entry in entries(live) if is_helms(entry) for path in members(entry)}
    others = [
        entry
        for entry in live["metadata"]["managedFields"]
        if entry.get("subresource") or not (is_helms(entry) or entry.get("manager") == FIELD_MANAGER)
    ]
    given = {**fields.our_entry(live, helms | (ours - marks)), **_MANAGER}
    return [*others, given, *([fields.our_entry(live, marks)] if marks else [])]
