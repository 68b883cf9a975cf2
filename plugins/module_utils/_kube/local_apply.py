"""What a server-side apply would make of an object, for when the server cannot be asked. Pure functions."""

from __future__ import annotations

import copy
import json
from typing import Any

from . import field_sets as fields
from .defaults import is_default
from .merge import is_equivalent
from .objects import Json, differences

_Place = tuple[str | int, ...]


def applied(desired: Json, live: Json) -> Json:
    """Without new defaults. What we applied before counts as inherited, so `without_inherited` removes it."""
    owned = {path for entry in fields.entries(live) for path in fields.members(entry)}
    result: Json = _merged(desired, live, fields.tree(owned), ())
    earlier = [
        {**entry, "operation": "Update"} if fields.is_ours(entry) else entry
        for entry in live["metadata"].get("managedFields") or ()
    ]
    declared = {path for path in fields.with_parents(owned) if fields.find(desired, path) is not fields.NOTHING}
    declared |= {fields.path_to("spec", name) for name in desired.get("spec") or ()}
    ours = fields.our_entry(desired, declared - {("f:metadata",)})
    return {**result, "metadata": {**result["metadata"], "managedFields": [*earlier, ours]}}


def with_defaults_of(live: Json, pruned: Json) -> Json:
    """Puts back what pruning took and the server would fill in again."""
    result = copy.deepcopy(pruned)
    owned = {path for entry in fields.entries(live) for path in fields.members(entry)}
    for path in {fields.first_missing(pruned, each) for each in owned}:
        if path and is_default(path, pruned, live):
            fields.find(result, path[:-1])[path[-1][2:]] = fields.find(live, path)
    return result


def _merged(wanted: Any, found: Any, owned: Json | None, place: _Place) -> Any:
    """`owned` is the part of `managedFields` for this value. It is empty if the value is replaced whole."""
    if isinstance(wanted, dict) and isinstance(found, dict) and (owned != {} or not place):
        below = {
            name: _merged(value, found.get(name), (owned or {}).get(f"f:{name}"), (*place, name))
            for name, value in wanted.items()
        }
        return {**found, **{name: value for name, value in below.items() if value is not None}}
    keyed = [step for step in owned or () if step.startswith("k:")]
    if isinstance(wanted, list) and isinstance(found, list) and owned and keyed:
        names = json.loads(keyed[0][2:])
        steps = {_key(json.loads(step[2:]), names): step for step in keyed}
        rest = {_key(item, names): item for item in found}
        keys = [_key(item, names) for item in wanted]
        items = [
            _merged(item, rest.pop(key, None), owned.get(steps.get(key, "")), (*place, index))
            for index, (key, item) in enumerate(zip(keys, wanted, strict=True))
        ]
        return [*items, *rest.values()]
    is_same_map = not isinstance(wanted, dict) or (isinstance(found, dict) and wanted.keys() == found.keys())
    return found if is_same_map and all(map(is_equivalent, differences(wanted, found, place))) else wanted


def _key(item: Any, names: Json) -> str:
    return json.dumps([item.get(name) for name in names] if isinstance(item, dict) else item)
