"""The sets of fields in `managedFields`, as paths. Pure functions."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from .objects import FIELD_MANAGER, Json, differences, dig

# Its steps have the forms f:<field>, k:<keys of a list item> and v:<a list item>.
Path = tuple[str, ...]

NOTHING = object()


def path_to(*fields: str) -> Path:
    return tuple(f"f:{field}" for field in fields)


def item_step(**keys: object) -> str:
    return "k:" + json.dumps(keys, separators=(",", ":"), ensure_ascii=False)


def entries(obj: Json, *, subresources: bool = False) -> list[Json]:
    found = dig(obj, "metadata", "managedFields") or ()
    return [entry for entry in found if "fieldsV1" in entry and (subresources or not entry.get("subresource"))]


def is_ours(entry: Json) -> bool:
    return (entry.get("manager"), entry.get("operation")) == (FIELD_MANAGER, "Apply")


def our_entry(obj: Json, paths: set[Path]) -> Json:
    manager = {"manager": FIELD_MANAGER, "operation": "Apply", "apiVersion": obj["apiVersion"]}
    return {**manager, "fieldsType": "FieldsV1", "fieldsV1": tree(paths)}


def applied_by_us(obj: Json) -> set[Path]:
    return {path for entry in entries(obj) if is_ours(entry) for path in members(entry)}


def members(entry: Json) -> set[Path]:
    return {path for path, _is_leaf in _walk(entry["fieldsV1"])}


def leaves(entry: Json) -> set[Path]:
    return {path for path, is_leaf in _walk(entry["fieldsV1"]) if is_leaf}


def with_parents(paths: Iterable[Path]) -> set[Path]:
    """As the server counts: whoever owns a field has a share in the fields around it, but not in a list's item."""
    return {
        path[:length]
        for path in paths
        for length in range(1, len(path) + 1)
        if length == len(path) or path[length - 1].startswith("f:")
    }


def outermost(paths: set[Path]) -> list[Path]:
    return sorted(path for path in paths if not any(path[:length] in paths for length in range(len(path))))


def tree(paths: set[Path]) -> Json:
    root: Json = {}
    for path in sorted(paths, key=len, reverse=True):
        node = root
        for step in path:
            node = node.setdefault(step, {})
        if node:
            node["."] = {}
    return root


def find(value: Any, path: Path) -> Any:
    """The value at a path, or NOTHING."""
    for step in path:
        form, name = step[0], step[2:]
        if form == "f" and isinstance(value, dict):
            value = value.get(name, NOTHING)
        elif form in "kv" and isinstance(value, list):
            key = json.loads(name)
            matches = (item for item in value if item == key or (form == "k" and not any(differences(key, item))))
            value = next(matches, NOTHING)
        else:
            return NOTHING
    return value


def first_missing(value: Any, path: Path) -> Path | None:
    """The shortest start of the path that leads nowhere."""
    for length, step in enumerate(path, 1):
        if (value := find(value, (step,))) is NOTHING:
            return path[:length]
    return None


def describe(path: Path) -> str:
    """Such as `spec.ports[port=53,protocol=UDP].name`."""

    def spelt(step: str) -> str:
        if step.startswith("k:"):
            return "[" + ",".join(f"{name}={value}" for name, value in json.loads(step[2:]).items()) + "]"
        return f".{step[2:]}" if step.startswith("f:") else f"[{step[2:]}]"

    return "".join(map(spelt, path)).removeprefix(".")


def _walk(node: Json, path: Path = ()) -> Iterator[tuple[Path, bool]]:
    for step, below in node.items():
        if step == ".":
            yield path, False
        elif below:
            yield from _walk(below, (*path, step))
        else:
            yield (*path, step), True
