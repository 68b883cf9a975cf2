"""Finds the values in a Pod that Kubernetes could not decode, by the types of the `kubernetes` library's models."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from .pod_file import JsonObject

QUANTITY = re.compile(r"(?=.)[+-]?\d*\.?\d*([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?", re.ASCII)
TIME = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]\d\d:\d\d)", re.ASCII)
# The models call quantities strings, integers of any width int, and both ports and free-form data object.
EXACT_TYPES = {
    "limits": "Dict[str, quantity]",
    "requests": "Dict[str, quantity]",
    "overhead": "Dict[str, quantity]",
    "sizeLimit": "quantity",
    "divisor": "quantity",
    **dict.fromkeys(("activeDeadlineSeconds", "terminationGracePeriodSeconds", "tolerationSeconds"), "int64"),
    **dict.fromkeys(("runAsUser", "runAsGroup", "fsGroup", "expirationSeconds", "generation"), "int64"),
    **dict.fromkeys(("observedGeneration", "deletionGracePeriodSeconds"), "int64"),
    "supplementalGroups": "List[int64]",
}
EXPECTED = {
    "str": "a string (quote it)",
    "bool": "true or false",
    "int": "a whole number of 32 bits",
    "int64": "a whole number",
    "port": "a port's number or name",
    "quantity": "a quantity such as 100m or 64Mi",
    "datetime": "a time such as 2020-01-31T12:00:00Z",
}


def pairs(mapping: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    return mapping.pairs if isinstance(mapping, JsonObject) else mapping.items()


def undecodable(value: Any, kind: str = "V1Pod", where: str = "") -> Iterator[str]:
    if value is None or kind == "object":
        return
    if kind in EXPECTED:
        if not _fits(value, kind):
            yield f"{where} must be {EXPECTED[kind]}"
    elif kind.lower().startswith("list["):
        if not isinstance(value, list):
            yield f"{where} must be a list"
            return
        for index, item in enumerate(value):
            yield from undecodable(item, kind[5:-1], f"{where}[{index}]")
    elif not isinstance(value, dict):
        yield f"{where} must be a mapping"
    else:
        for key, item in pairs(value):
            yield from undecodable(item, _field_type(kind, key), f"{where}.{key}".lstrip("."))


def _field_type(kind: str, key: str) -> str:
    from kubernetes import client  # takes a second, which the built-in pod need not pay

    if kind.lower().startswith("dict"):
        return kind[:-1].partition(",")[2].strip()
    model = getattr(client, kind)
    for attribute, name in model.attribute_map.items():
        if name == key:
            declared = str(model.openapi_types[attribute])
            return "port" if (key, declared) == ("port", "object") else EXACT_TYPES.get(key, declared)
    return "object"  # the controller ignores fields that it does not know


def _fits(value: Any, kind: str) -> bool:
    if isinstance(value, bool) or kind == "bool":
        return isinstance(value, bool) and kind == "bool"
    if kind == "datetime":
        return isinstance(value, str) and _is_time(value)
    if isinstance(value, str):
        return bool(QUANTITY.fullmatch(value.strip(" "))) if kind == "quantity" else kind in ("str", "port")
    if not isinstance(value, int | float) or kind == "str":
        return False
    limit = 2**63 if kind == "int64" else 2**31
    return kind == "quantity" or (isinstance(value, int) and -limit <= value < limit)


def _is_time(text: str) -> bool:
    match = TIME.fullmatch(text)
    try:
        return bool(match and datetime.fromisoformat(match[1]))
    except ValueError:
        return False
