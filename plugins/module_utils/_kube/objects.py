"""Naming and reading API objects, which are plain dictionaries."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

Json = dict[str, Any]

FIELD_MANAGER = "upkeep.cluster"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"  # on a pod template, from `kubectl rollout restart`
RELEASE = "upkeep.cluster/release"
HELM_NAME, HELM_NAMESPACE = "meta.helm.sh/release-name", "meta.helm.sh/release-namespace"
_SET_BY_SERVER = ("creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid")


class Ref(NamedTuple):
    api_version: str
    kind: str
    name: str
    namespace: str | None = None

    @classmethod
    def of(cls, obj: Json) -> Ref:
        return cls(obj["apiVersion"], obj["kind"], obj["metadata"]["name"], obj["metadata"].get("namespace"))

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"


def epoch(timestamp: str | None) -> float:
    """An API timestamp in seconds since 1970. One that is missing, or Go's zero time, is 0."""
    return max(datetime.fromisoformat(timestamp.replace("Z", "+00:00")).timestamp(), 0) if timestamp else 0


def release_ref(namespace: str | None, name: str) -> Ref:
    """It is no API object."""
    return Ref("upkeep.cluster", "Release", name, namespace)


def is_release(ref: Ref) -> bool:
    return ref == release_ref(ref.namespace, ref.name)


def dig(obj: Any, *path: str) -> Any:
    """The value at a path of keys, or None."""
    for key in path:
        if not isinstance(obj, dict):
            return None
        obj = obj.get(key)
    return obj


def annotation(obj: Json | None, name: str) -> str | None:
    value: str | None = dig(obj, "metadata", "annotations", name)
    return value


def resource_version(obj: Json) -> int:
    """etcd's count of writes, which orders those to built-in kinds without a clock."""
    return int(obj["metadata"].get("resourceVersion") or 0)


def controller_of(obj: Json) -> Json | None:
    return next((owner for owner in dig(obj, "metadata", "ownerReferences") or () if owner.get("controller")), None)


def content(obj: Json) -> Json:
    """A copy without what the server keeps for itself, fit to be created again."""
    metadata = {key: value for key, value in obj["metadata"].items() if key not in _SET_BY_SERVER}
    return copy.deepcopy({**{key: value for key, value in obj.items() if key != "status"}, "metadata": metadata})


def merge_patch(target: Any, patch: Any) -> Any:
    """What a JSON merge patch (RFC 7386) makes of a value. Neither argument is changed."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value)
    return merged


def patch_between(before: Json, after: Json) -> Json:
    """The JSON merge patch that leads from one object to the other."""
    patch: Json = dict.fromkeys(before.keys() - after.keys())
    for key, value in after.items():
        if isinstance(value, dict) and isinstance(before.get(key), dict):
            if below := patch_between(before[key], value):
                patch[key] = below
        elif before.get(key) != value:
            patch[key] = value
    return patch


class Difference(NamedTuple):
    path: tuple[str | int, ...]
    wanted: Any
    found: Any

    @property
    def field(self) -> str:
        return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)[1:]


def differences(wanted: Any, found: Any, path: tuple[str | int, ...] = ()) -> Iterator[Difference]:
    """Where `found` lacks something of `wanted`. It may have more keys, as after the server's defaults."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        for key, value in wanted.items():
            yield from differences(value, found.get(key), (*path, key))
    elif isinstance(wanted, list) and isinstance(found, list) and len(wanted) == len(found):
        for index, value in enumerate(wanted):
            yield from differences(value, found[index], (*path, index))
    elif wanted != found:
        yield Difference(path, wanted, found)


def selector_text(selector: Json) -> str:
    """A LabelSelector as the `labelSelector` of a query."""
    terms = [f"{key}={value}" for key, value in (selector.get("matchLabels") or {}).items()]
    forms = {
        "In": "{key} in ({values})",
        "NotIn": "{key} notin ({values})",
        "Exists": "{key}",
        "DoesNotExist": "!{key}",
    }
    for term in selector.get("matchExpressions") or ():
        terms.append(forms[term["operator"]].format(key=term["key"], values=",".join(term.get("values") or ())))
    return ",".join(terms)


def requirement_holds(term: Json, labels: Mapping[str, str]) -> bool:
    """One entry of `matchExpressions`, in a label selector or a node selector."""
    value, values, operator = labels.get(term["key"]), term.get("values") or [], str(term["operator"])
    if operator in ("Gt", "Lt"):
        try:
            difference = int(value or "") - int(values[0])
        except ValueError:
            return False
        return difference > 0 if operator == "Gt" else difference < 0
    if operator in ("In", "NotIn"):
        return (value in values) == (operator == "In")
    return (value is not None) == (operator == "Exists")


def selects(selector: Json, labels: Mapping[str, str]) -> bool:
    return (selector.get("matchLabels") or {}).items() <= labels.items() and all(
        requirement_holds(term, labels) for term in selector.get("matchExpressions") or ()
    )
