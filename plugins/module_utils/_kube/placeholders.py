"""Empty values in a manifest that stand for what a controller fills in. Pure functions."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import field_sets as fields
from . import managers
from .field_sets import NOTHING, Path
from .objects import LAST_APPLIED, Json, annotation

# Our last-applied annotation holds "" for each value of a ConfigMap or Secret, and this for one that was empty.
LEFT_EMPTY = "left empty"
_EMPTY: tuple[Any, ...] = ("", [], {})
_BLANK_BUNDLE = ("caBundle", "Cg==")  # a line feed, which Kubebuilder's manifests hold


class Placeholder(NamedTuple):
    path: Path
    filled_by: str | None  # a manager that may be no controller, of which the user should hear


def find(desired: Json, live: Json) -> list[Placeholder]:
    """Those that someone else has filled. A value that the user's own manifest set is really emptied."""
    found = []
    for path in _empty_values(desired, live, ()):
        if fields.find(desired, path) == {} and not any(path in fields.leaves(each) for each in fields.entries(live)):
            continue  # it takes nothing from others, unless it is replaced whole, as a selector is
        if _is_always_filled(path, desired):
            found.append(Placeholder(path, None))
        elif fields.entries(live):
            found += _by_owner(path, desired, live)
        elif _is_filled_by_record(path, live):
            found.append(Placeholder(path, None))
    return found


def left_out(desired: Json, live: Json) -> Json:
    """For a server-side apply, which leaves alone what it does not name."""
    found = find(desired, live)
    result = copy.deepcopy(desired) if found else desired
    for path, _ in found:
        del fields.find(result, path[:-1])[path[-1][2:]]
    return result


def filled_in(desired: Json, live: Json) -> Json:
    """For a three-way merge, which would remove what the last manifest named and this one does not."""
    found = find(desired, live)
    result = copy.deepcopy(desired) if found else desired
    for path, _ in found:
        fields.find(result, path[:-1])[path[-1][2:]] = fields.find(live, path)
    return result


def _empty_values(wanted: Any, found: Any, path: Path) -> Iterator[Path]:
    """Where the manifest has an empty value, and the object has more."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        for name, value in wanted.items():
            if (value in _EMPTY or (name, value) == _BLANK_BUNDLE) and found.get(name) and found[name] != value:
                yield (*path, f"f:{name}")
            else:
                yield from _empty_values(value, found.get(name), (*path, f"f:{name}"))
    elif isinstance(wanted, list) and isinstance(found, list):
        named = {item["name"]: item for item in reversed(wanted) if isinstance(item, dict) and _has_name(item)}
        for name, item in named.items():
            step = fields.item_step(name=name)
            yield from _empty_values(item, fields.find(found, (step,)), (*path, step))


def _has_name(item: Json) -> bool:
    return isinstance(item.get("name"), str)


def _is_always_filled(path: Path, desired: Json) -> bool:
    if desired["kind"] == "ClusterRole":
        return path == ("f:rules",) and bool(desired.get("aggregationRule"))
    allocated = ("f:clusterIP", "f:clusterIPs", "f:ipFamilies")
    is_service = (desired["apiVersion"], desired["kind"]) == ("v1", "Service")
    return is_service and path[-1] in allocated and desired["spec"].get("type") != "ExternalName"


def _is_usual(path: Path, live: Json) -> bool:
    """Fields that controllers commonly fill, under whatever name, and often by running kubectl."""
    usual = {"Secret": ("f:data",), "ServiceAccount": ("f:secrets", "f:imagePullSecrets")}
    return path[-1] == "f:caBundle" or path[0] in usual.get(live["kind"], ())


def _by_owner(path: Path, desired: Json, live: Json) -> list[Placeholder]:
    owners = [entry for entry in fields.entries(live) if _is_among(path, fields.members(entry))]
    if not owners:  # set by an admission webhook
        return [Placeholder(path, None)] if _is_usual(path, live) else []
    if any(_is_authors(path, entry, desired, live) for entry in owners):
        return []
    if all(map(managers.fills_placeholders, owners)):
        return [Placeholder(path, None)]
    made_it = any(managers.wrote_manifest(entry, desired, live) for entry in owners)
    if _is_usual(path, live):  # a controller may have made the object too, and what is erased here is lost
        return [Placeholder(path, managers.name_of(owners[0]) if made_it else None)]
    if made_it or any(map(managers.edits_by_hand, owners)):
        return []
    return [Placeholder(path, managers.name_of(owners[0]))]


def _is_among(path: Path, paths: set[Path]) -> bool:
    return any(each[: len(path)] == path for each in paths)


def _is_authors(path: Path, entry: Json, desired: Json, live: Json) -> bool:
    if fields.is_ours(entry) or managers.is_predecessor(entry, desired, live):
        return True
    return _is_among(path, managers.on_record(entry, live))


def _is_filled_by_record(path: Path, live: Json) -> bool:
    """Without `managedFields`: the last manifest left the value empty too, so it is not the user's."""
    recorded = fields.find(managers.last_applied(live), path)
    if recorded is NOTHING:
        return _is_usual(path, live)
    is_kubectls = (annotation(live, LAST_APPLIED) or "").endswith("\n")
    if live["kind"] in ("ConfigMap", "Secret") and path[0] in ("f:data", "f:binaryData") and not is_kubectls:
        return bool(recorded == LEFT_EMPTY)
    # In a pod template, a hand edit is likelier than a controller.
    return recorded in (*_EMPTY, _BLANK_BUNDLE[1]) and "f:template" not in path
