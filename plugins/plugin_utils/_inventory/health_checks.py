"""The variable `upkeep_health_checks`. Its value may hold secrets, so no message quotes it."""

from __future__ import annotations

from ...module_utils._checks import options
from ...module_utils._checks.check import Check
from ...module_utils._kube.objects import Json
from .._actions.arguments import validated

NAME = "upkeep_health_checks"


def checked(value: object) -> list[Json]:
    """As plain data, for the settings."""
    listed: list[Json] = validated({NAME: value}, {NAME: options.SPEC}, f"{NAME}: ")[NAME]
    typed(listed)
    return listed


def typed(listed: list[Json]) -> tuple[Check, ...]:
    return options.parse_checks(listed, NAME, kinds=("prometheus", "command"))
