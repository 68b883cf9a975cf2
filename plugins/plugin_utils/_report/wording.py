"""Phrases that the table, the page and the verdict share."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils import _text
from .model import Report
from .summary import pauses, pod_counts, troubled_releases


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h{minutes:02}m" if minutes else f"{hours}h"
    if minutes:
        return f"{minutes}m{rest:02}s" if rest else f"{minutes}m"
    return f"{rest}s"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(names: Sequence[str], limit: int = 3) -> str:
    return _text.first_few(names, limit)


def change(before: str | None, after: str | None, arrow: str = "->") -> str:
    if before and before != after:
        return f"{before} {arrow} {after or 'unknown'}"
    return after or "unknown"


def headline(report: Report) -> str:
    verb = "was interrupted" if report["outcome"] == "interrupted" else report["outcome"]
    return f"{report['playbook']}{' (check mode)' if report['check_mode'] else ''} {verb}"


def caveat(report: Report) -> str:
    """What a run that succeeded still leaves wrong or unknown."""
    if report["outcome"] != "succeeded":
        return ""
    if report["cluster_error"]:
        return ", but the cluster could not be checked"
    pods = pod_counts(report["daemonsets"])
    left = [count(pods[state], f"{state} pod") for state in ("failed", "stale") if pods[state]]
    left += [count(len(troubled), "troubled release")] if (troubled := troubled_releases(report)) else []
    left += [count(len(paused), "paused rollout")] if (paused := pauses(report)) else []
    return f", with {' and '.join(left)}" if left else ""
