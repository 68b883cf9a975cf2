"""Helm hooks, which `helm template` prints among a chart's objects. Pure functions."""

from __future__ import annotations

import re
from typing import Any

_ON_RELEASE = {"pre-install", "post-install", "pre-upgrade", "post-upgrade", "crd-install"}
_OTHERS = {"pre-delete", "post-delete", "pre-rollback", "post-rollback", "test", "test-success", "test-failure"}


def is_never_applied(body: dict[str, Any]) -> bool:
    """A hook that Helm would run neither on an install nor on an upgrade."""
    phases = _phases(body)
    return bool(phases) and not phases & _ON_RELEASE


def is_run(body: dict[str, Any]) -> bool:
    """A hook that a release runs in its phase. What all else needs first is applied as any other object."""
    is_needed_first = body["kind"] in ("Namespace", "CustomResourceDefinition")
    return bool(_phases(body) & (_ON_RELEASE - {"crd-install"})) and not is_needed_first


def runs_in(body: dict[str, Any], *phases: str) -> bool:
    return is_run(body) and not _phases(body).isdisjoint(phases)


def counts_as_change(body: dict[str, Any]) -> bool:
    """A hook for the install alone never runs again, and is often random for that very reason."""
    return runs_in(body, "pre-upgrade", "post-upgrade") if is_run(body) else not is_never_applied(body)


def order(body: dict[str, Any]) -> tuple[int, str]:
    """As in Helm, a weight that is no number counts as 0."""
    weight = _annotation(body, "helm.sh/hook-weight")
    return int(weight) if re.fullmatch(r"[-+]?[0-9]{1,18}", weight) else 0, body["metadata"]["name"]


def is_deleted_on(body: dict[str, Any], ending: str) -> bool:
    """`ending` is "succeeded" or "failed"."""
    return f"hook-{ending}" in _words(body, "helm.sh/hook-delete-policy")


def describe(body: dict[str, Any]) -> str:
    """A Secret's annotations are as secret as its data."""
    known = sorted(_phases(body) & _OTHERS) if body["kind"] != "Secret" else []
    return f"{body['kind']} {body['metadata']['name']}" + (f" ({', '.join(known)})" if known else "")


def _phases(body: dict[str, Any]) -> set[str]:
    return _words(body, "helm.sh/hook")


def _words(body: dict[str, Any], name: str) -> set[str]:
    return {word.strip().lower() for word in _annotation(body, name).split(",")} - {""}


def _annotation(body: dict[str, Any], name: str) -> str:
    value: Any = body
    for key in ("metadata", "annotations", name):
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""
