"""Phrases that the table, the page and the verdict share."""

from __future__ import annotations

from collections.abc import Sequence

from .model import Report


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h{minutes:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(names: Sequence[str], limit: int = 3) -> str:
    shown = ", ".join(names[:limit])
    return f"{shown} and {len(names) - limit:,} more" if len(names) > limit else shown


def change(before: str | None, after: str | None, arrow: str = "->") -> str:
    if before and before != after:
        return f"{before} {arrow} {after or 'unknown'}"
    return after or "unknown"


def headline(report: Report) -> str:
    verb = "was interrupted" if report["outcome"] == "interrupted" else report["outcome"]
    return f"{report['playbook']}{' (check mode)' if report['check_mode'] else ''} {verb}"
