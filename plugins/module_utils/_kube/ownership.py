"""Which fields go when a manifest is applied on the server's side, read from `managedFields`. Pure functions."""

from __future__ import annotations

import copy
from typing import Any, NamedTuple

from . import field_sets as fields
from . import managers
from .defaults import is_default
from .field_sets import NOTHING, Path, entries, find, first_missing, is_ours, members, path_to, with_parents
from .objects import Json, differences, dig

_POD_SPEC = ("spec", "template", "spec")


class Inheritance(NamedTuple):
    """What our apply takes over beyond the fields on record, so that it can remove them."""

    paths: frozenset[Path] = frozenset()
    predecessors: frozenset[str] = frozenset()
    from_predecessors: bool = False


_ON_RECORD = Inheritance()


def inheritance(desired: Json, live: Json, *, from_predecessors: bool) -> Inheritance:
    """What we applied and now drop. What an earlier deploy tool wrote counts only with `from_predecessors`."""
    predecessors = [entry for entry in entries(live) if managers.is_predecessor(entry, desired, live)]
    theirs = {path for entry in predecessors if from_predecessors for path in managers.declared(entry, live)}
    ours = fields.applied_by_us(live)
    recorded = {path for entry in entries(live) for path in managers.on_record(entry, live)}
    everyones = {path for entry in entries(live) for path in members(entry)}
    missing = {path: first_missing(desired, path) for path in with_parents(everyones)}
    roots = {missing[path] for path in ours | theirs | recorded}
    dropped = {root for root in roots if root and not is_default(root, desired, live)}
    if not from_predecessors:
        dropped -= with_parents(path for entry in predecessors for path in members(entry))

    paths = {path for path in theirs if missing[path] is None or missing[path] in dropped}
    paths |= {path for path in with_parents(ours) if missing[path] in dropped}
    # A probe's defaults would keep the probe.
    paths |= {path for path in everyones if missing[path] in dropped and is_default(path, desired, live)}
    paths |= _companions(dropped, desired, live)
    return Inheritance(frozenset(paths), frozenset(map(managers.name_of, predecessors)), from_predecessors)


def is_first_contact(live: Json) -> bool:
    return not fields.applied_by_us(live)


def is_settled(desired: Json, live: Json) -> bool:
    """True if applying is sure to change nothing. False means: ask the server."""
    if not entries(live) or any(differences(desired, live)):
        return False
    if any(find(desired, path) is NOTHING for path in fields.applied_by_us(live)):
        return False
    # A leaf may be a map that is replaced whole, such as a nodeSelector.
    leaves = {path for entry in entries(live) for path in fields.leaves(entry)}
    if any(find(desired, path) not in (NOTHING, find(live, path)) for path in leaves):
        return False
    if all(map(is_ours, entries(live))):
        return True
    return not leftovers(desired, live, inheritance(desired, live, from_predecessors=is_first_contact(live)))


def leftovers(desired: Json, live: Json, inherited: Inheritance) -> list[Path]:
    """The fields that go only once they are taken over."""
    others = (entry for entry in entries(live, subresources=True) if not is_ours(entry))
    kept = {path for entry in others for path in _kept(entry, live, inherited)}
    going = with_parents(_taken(live, inherited)) - with_parents(kept)
    going = {path for path in going if find(desired, path) is NOTHING and find(live, path) is not NOTHING}
    return [path for path in fields.outermost(going) if not is_default(path, desired, live)]


def claimed_by_others(desired: Json, live: Json) -> dict[str, list[Path]]:
    """The dropped fields that stay, by the manager that keeps them."""
    others = [entry for entry in entries(live) if not is_ours(entry)]
    inherited = inheritance(desired, live, from_predecessors=False) if others else _ON_RECORD
    claims = {}
    for entry in others:
        if not (_gives_way(entry, inherited) or managers.name_of(entry) in inherited.predecessors):
            kept = _kept(entry, live, inherited) - managers.helm_marks(entry, live)
            if not (entry.get("operation") == "Apply" and managers.wrote_manifest(entry, desired, live)):
                kept &= fields.applied_by_us(live)
            kept = {path for path in kept if find(desired, path) is NOTHING and not is_default(path, desired, live)}
            if kept:
                claims[managers.name_of(entry)] = fields.outermost(kept)
    return claims


def changes_anyway(desired: Json, live: Json, applied: Json) -> bool:
    """Whether the pods would restart, or the object's content change, even with a predecessor's fields left in it."""
    dropped = leftovers(desired, live, inheritance(desired, live, from_predecessors=False))
    if dig(live, *_POD_SPEC):
        return dig(live, *_POD_SPEC) != dig(applied, *_POD_SPEC) or any(
            path[:3] == path_to(*_POD_SPEC) for path in dropped
        )
    content = (live.keys() | applied.keys()) - {"metadata", "status"}
    return any(live.get(name) != applied.get(name) for name in content) or any(
        path[0] != "f:metadata" for path in dropped
    )


def may_inherit(live: Json, inherited: Inheritance) -> bool:
    """Whether `managedFields` must change before an apply."""
    owned = with_parents(path for entry in entries(live) for path in members(entry))
    yields = any(_yielded(entry, live, inherited) for entry in entries(live))
    return not entries(live) or yields or bool(inherited.paths - owned)


def without_inherited(applied: Json, inherited: Inheritance = _ON_RECORD) -> Json:
    """An applied object, less the fields that an earlier manifest set and that nobody else wants."""
    wanted = {path for entry in entries(applied, subresources=True) for path in _kept(entry, applied, inherited)}
    pruned = copy.deepcopy(applied)
    for path in fields.outermost(with_parents(_taken(applied, inherited)) - with_parents(wanted) - {("f:metadata",)}):
        parent, value = find(pruned, path[:-1]), find(pruned, path)
        if value is NOTHING:
            continue
        if isinstance(parent, dict):
            del parent[path[-1][2:]]
        else:
            parent.remove(value)
    return pruned


def taken_over(applied: Json, live: Json, inherited: Inheritance = _ON_RECORD) -> list[Json]:
    """The `managedFields` in which our apply owns all that it inherits, and still all that it is about to drop."""
    ours = fields.applied_by_us(applied) | fields.applied_by_us(live) | _taken(applied, inherited)
    result = []
    for entry in applied["metadata"].get("managedFields") or ():
        if "fieldsV1" not in entry or entry.get("subresource"):
            result.append(entry)
        elif paths := ours if is_ours(entry) else _kept(entry, applied, inherited):
            result.append({**entry, "fieldsV1": fields.tree(paths)})
    return result if any(map(is_ours, result)) or not ours else [*result, fields.our_entry(applied, ours)]


def _taken(obj: Json, inherited: Inheritance) -> set[Path]:
    return {path for entry in entries(obj) for path in _yielded(entry, obj, inherited)} | inherited.paths


def _kept(entry: Json, obj: Json, inherited: Inheritance) -> set[Path]:
    return members(entry) - _yielded(entry, obj, inherited)


def _yielded(entry: Json, obj: Json, inherited: Inheritance) -> set[Path]:
    if is_ours(entry) or entry.get("subresource"):
        return set()
    shared = members(entry) & inherited.paths if _gives_way(entry, inherited) else set()
    return managers.on_record(entry, obj) | (shared - managers.helm_marks(entry, obj))


def _gives_way(entry: Json, inherited: Inheritance) -> bool:
    """An apply is a standing claim, and a controller would write again. Any other update is just history."""
    if managers.name_of(entry) in inherited.predecessors:
        return inherited.from_predecessors
    return entry.get("operation") == "Update" and not managers.is_controller(entry)


def _companions(dropped: set[Path], desired: Json, live: Json) -> set[Path]:
    """What the server added for a field's sake, and would restore it from or hold against its new value."""
    paths = {(*path[:-1], "f:serviceAccount") for path in dropped if path[-2:] == path_to("spec", "serviceAccountName")}
    for name, without in (("strategy", "Recreate"), ("updateStrategy", "OnDelete")):
        if live["kind"] in ("Deployment", "StatefulSet") and dig(desired, "spec", name, "type") == without:
            rolling = path_to("spec", name, "rollingUpdate")
            below: Any = dig(live, "spec", name, "rollingUpdate") or ()
            paths |= {rolling, *((*rolling, f"f:{field}") for field in below)}
    return {path for path in paths if find(desired, path) is NOTHING and find(live, path) is not NOTHING}
