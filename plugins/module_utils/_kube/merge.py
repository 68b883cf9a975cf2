"""The three-way merge for servers without server-side apply, such as OpenShift 3.11. Pure functions."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from ansible.module_utils.basic import missing_required_lib

from .._errors import UpkeepError
from . import placeholders
from .objects import LAST_APPLIED, Difference, Json, annotation, differences, dig, merge_patch

# Such a server has no dry run either. This annotation remembers how it rewrote or dropped what it was sent.
NORMALISED = "upkeep.cluster/normalised"
_NODE_SELECTOR = ("spec", "template", "spec", "nodeSelector")


def is_settled(desired: Json, live: Json) -> bool:
    last_applied = _last_applied(live)
    dropped = _lacking(last_applied, desired) - _lacking(last_applied, live)
    if dropped or _surplus_node_labels(desired, live):
        return False
    return normalisation(desired, live) in (None, annotation(live, NORMALISED))


def normalisation(desired: Json, live: Json) -> str | None:
    desired = placeholders.filled_in(desired, live)
    unmet = [difference for difference in differences(desired, live) if not is_equivalent(difference)]
    unmet.sort(key=lambda difference: str(difference.path))
    return "1:" + hashlib.sha256(json.dumps(unmet, sort_keys=True).encode()).hexdigest()[:32] if unmet else None


def recorded(desired: Json) -> Json:
    """With the annotation that the next merge starts from, less the data's values: they may be huge or secret."""
    record = dict(desired)
    if desired["kind"] in ("ConfigMap", "Secret"):
        for field in desired.keys() & {"data", "binaryData"}:
            record[field] = {key: "" if value else placeholders.LEFT_EMPTY for key, value in desired[field].items()}
    text = json.dumps(record, sort_keys=True, separators=(",", ":"))
    result: Json = merge_patch(desired, {"metadata": {"annotations": {LAST_APPLIED: text}}})
    return result


def patch_for(desired: Json, live: Json) -> Json:
    try:
        from openshift.dynamic.apply import merge
    except ImportError as error:
        raise UpkeepError(missing_required_lib("openshift", reason="for a server without server-side apply")) from error
    # Empty maps, so that dropping the last label of ours does not take everyone else's.
    wanted = merge_patch({"metadata": {"labels": {}}}, placeholders.filled_in(recorded(desired), live))
    patch: Json = _mend_lists(merge(_last_applied(live), wanted, live), wanted)
    if surplus := _surplus_node_labels(desired, live):
        selector = patch
        for field in _NODE_SELECTOR:
            selector = selector.setdefault(field, {})
        selector.update(dict.fromkeys(surplus))
    return patch


def _surplus_node_labels(desired: Json, live: Json) -> set[str]:
    """A node selector is replaced whole, as by server-side apply. Merged, it would match fewer nodes than asked."""
    wanted = dig(desired, *_NODE_SELECTOR)
    return set(dig(live, *_NODE_SELECTOR) or ()) - set(wanted) if wanted else set()


def _mend_lists(patch: Any, wanted: Any, field: str = "") -> Any:
    """The library loses 53/UDP beside 53/TCP, other repeated keys, and empty items. Such lists are replaced whole."""
    if isinstance(patch, dict) and isinstance(wanted, dict):
        return {key: _mend_lists(value, wanted.get(key), key) for key, value in patch.items()}
    if not (isinstance(patch, list) and isinstance(wanted, list)):
        return patch
    if field in ("containers", "initContainers"):
        by_name = {container["name"]: container for container in wanted}
        return [_mend_lists(container, by_name.get(container["name"])) for container in patch]
    return wanted if field == "ports" or not all(wanted) or len(patch) < len(wanted) else patch


def _last_applied(live: Json) -> Json:
    last_applied: Json = json.loads(annotation(live, LAST_APPLIED) or "{}")
    return {key: value for key, value in last_applied.items() if key not in ("apiVersion", "status")}


def _lacking(wanted: Json, found: Json) -> set[tuple[str | int, ...]]:
    """Paths that are missing, and lists of another length. An emptied map counts key by key."""
    paths = set()
    for path, value, other in differences(wanted, found):
        if isinstance(value, dict) and other is None:
            paths |= {(*path, *below) for below in _lacking(value, {})}
        elif value not in (None, []) and (other is None or isinstance(other, list)):
            paths.add(path)
    return paths


def is_equivalent(difference: Difference) -> bool:
    path, wanted, found = difference
    if found is None:
        return not wanted
    if path[-2:-1] not in (("limits",), ("requests",)):
        return False
    from kubernetes.utils import parse_quantity

    try:
        return bool(parse_quantity(str(wanted)) == parse_quantity(found))
    except ValueError:
        return False
