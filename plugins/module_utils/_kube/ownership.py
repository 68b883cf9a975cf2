"""Who owns which field under server-side apply, read from `managedFields`. Pure functions."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator
from typing import Any

from .objects import FIELD_MANAGER, LAST_APPLIED, Json, annotation, differences, dig

Path = tuple[str, ...]

# Managers whose fields all came from a manifest, so that a field which the manifest drops must go.
_MANIFEST_MANAGERS = {
    (FIELD_MANAGER, "Update"),
    ("kubectl", "Apply"),
    ("kubectl-client-side-apply", "Update"),
    ("kubectl-create", "Update"),
    ("kubectl-replace", "Update"),
}
# These also hold hand edits and the cluster's own fields. Only what was last applied came from a manifest.
_MIXED_MANAGERS = ("before-first-apply", "kubectl")
_LAST_APPLIED_PATH = ("f:metadata", "f:annotations", f"f:{LAST_APPLIED}")
_NOTHING = object()


def is_settled(desired: Json, live: Json) -> bool:
    """True if applying is sure to change nothing. False means: ask the server."""
    entries = _entries(live)
    if not entries or any(differences(desired, live)):
        return False
    for entry in entries:
        ours = _members(entry) if _is_ours(entry) else _inherited(entry, live)
        if any(_find(desired, path) is _NOTHING for path in ours):
            return False
        # A leaf may be a map that is replaced whole, such as a nodeSelector.
        leaves = (path for path, is_leaf in _walk(entry["fieldsV1"]) if is_leaf)
        if any(_find(desired, path) not in (_NOTHING, _find(live, path)) for path in leaves):
            return False
    return True


def may_inherit(live: Json) -> bool:
    entries = _entries(live)
    return not entries or any(_inherited(entry, live) for entry in entries)


def without_inherited(applied: Json) -> Json:
    """An applied object, less the fields that an earlier manifest set and that nobody else wants."""
    entries = _entries(applied)
    inherited = {path for entry in entries for path in _inherited(entry, applied)}
    wanted = {path for entry in entries for path in _members(entry) - _inherited(entry, applied)}
    wanted |= {path[:length] for path in wanted for length in range(len(path))}
    pruned = copy.deepcopy(applied)
    for path in sorted(inherited - wanted, key=len):
        parent, value = _find(pruned, path[:-1]), _find(pruned, path)
        if value is _NOTHING:
            continue
        if isinstance(parent, dict):
            del parent[path[-1][2:]]
        else:
            parent.remove(value)
    return pruned


def taken_over(applied: Json, live: Json) -> list[Json]:
    """The `managedFields` in which our apply owns all that it inherits, and still all that it is about to drop."""
    entries = applied["metadata"]["managedFields"]
    inherited = {path for entry in _entries(applied) for path in _inherited(entry, applied)}
    inherited |= {path for entry in _entries(live) if _is_ours(entry) for path in _members(entry)}
    result = []
    for entry in entries:
        if "fieldsV1" not in entry or entry.get("subresource"):
            result.append(entry)
        elif (
            members := _members(entry) | inherited if _is_ours(entry) else _members(entry) - _inherited(entry, applied)
        ):
            result.append({**entry, "fieldsV1": _tree(members)})
    return result


def _entries(obj: Json) -> list[Json]:
    entries = dig(obj, "metadata", "managedFields") or ()
    return [entry for entry in entries if "fieldsV1" in entry and not entry.get("subresource")]


def _is_ours(entry: Json) -> bool:
    return (entry.get("manager"), entry.get("operation")) == (FIELD_MANAGER, "Apply")


def _inherited(entry: Json, obj: Json) -> set[Path]:
    members = _members(entry)
    if (entry.get("manager"), entry.get("operation")) in _MANIFEST_MANAGERS:
        return members
    if not _is_ours(entry) and (entry.get("manager") in _MIXED_MANAGERS or _LAST_APPLIED_PATH in members):
        last_applied = json.loads(annotation(obj, LAST_APPLIED) or "{}")
        return {path for path in members if path == _LAST_APPLIED_PATH or _find(last_applied, path) is not _NOTHING}
    return set()


def _members(entry: Json) -> set[Path]:
    return {path for path, _is_leaf in _walk(entry["fieldsV1"])}


def _walk(tree: Json, path: Path = ()) -> Iterator[tuple[Path, bool]]:
    for step, below in tree.items():
        if step == ".":
            yield path, False
        elif below:
            yield from _walk(below, (*path, step))
        else:
            yield (*path, step), True


def _tree(members: set[Path]) -> Json:
    tree: Json = {}
    for path in sorted(members, key=len, reverse=True):
        node = tree
        for step in path:
            node = node.setdefault(step, {})
        if node:
            node["."] = {}
    return tree


def _find(value: Any, path: Path) -> Any:
    """Follows steps of the forms f:<field>, k:<keys of a list item> and v:<a list item>."""
    for step in path:
        form, name = step[0], step[2:]
        if form == "f" and isinstance(value, dict):
            value = value.get(name, _NOTHING)
        elif form in "kv" and isinstance(value, list):
            key = json.loads(name)
            matches = (item for item in value if item == key or (form == "k" and not any(differences(key, item))))
            value = next(matches, _NOTHING)
        else:
            return _NOTHING
    return value
