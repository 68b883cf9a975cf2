"""Helm hooks, which `helm template` prints among a chart's objects. Pure functions."""

from __future__ import annotations

from typing import Any

_ON_RELEASE = {"pre-install", "post-install", "pre-upgrade", "post-upgrade", "crd-install"}
_OTHERS = {"pre-delete", "post-delete", "pre-rollback", "post-rollback", "test", "test-success", "test-failure"}


def is_never_applied(body: dict[str, Any]) -> bool:
    """A hook that Helm would run neither on an install nor on an upgrade."""
    phases = _phases(body)
    return bool(phases) and not phases & _ON_RELEASE


def describe(body: dict[str, Any]) -> str:
    """A Secret's annotations are as secret as its data."""
    known = sorted(_phases(body) & _OTHERS) if body["kind"] != "Secret" else []
    return f"{body['kind']} {body['metadata']['name']}" + (f" ({', '.join(known)})" if known else "")


def _phases(body: dict[str, Any]) -> set[str]:
    value: Any = body
    for key in ("metadata", "annotations", "helm.sh/hook"):
        value = value.get(key) if isinstance(value, dict) else None
    return {phase.strip().lower() for phase in value.split(",")} - {""} if isinstance(value, str) else set()
