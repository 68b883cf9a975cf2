"""Wording that messages share."""

from __future__ import annotations

from collections.abc import Iterable


def first_few(names: Iterable[object], limit: int = 10) -> str:
    """A list that stays short in a large cluster. A set has no order of its own, so it is sorted."""
    unique = sorted(map(str, names)) if isinstance(names, set | frozenset) else list(dict.fromkeys(map(str, names)))
    return ", ".join(unique[:limit]) + (f" and {len(unique) - limit} more" if len(unique) > limit else "")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")
