"""Counts and groups, which keep every view of a report short however large the cluster is."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

from .grid import key_of
from .model import STATES, DaemonSet, Failure, Report

MAX_ARTIFACT_ENTRIES = 20
MAX_LINE_CHARACTERS = 300

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def pod_counts(daemonsets: Iterable[DaemonSet]) -> dict[str, int]:
    """How many pods are in each state, and how many this run `updated`."""
    cells = [cell for daemonset in daemonsets for cell in daemonset["nodes"]]
    states = Counter(cell["state"] for cell in cells)
    return {**{state: states[state] for state in STATES}, "updated": sum(c["rollout"] == "updated" for c in cells)}


def has_state(daemonset: DaemonSet, state: str) -> bool:
    return any(cell["state"] == state for cell in daemonset["nodes"])


def worst_first(daemonsets: list[DaemonSet]) -> list[DaemonSet]:
    def rank(daemonset: DaemonSet) -> list[bool]:
        counts = pod_counts([daemonset])
        return [not counts[name] for name in ("failed", "stale", "skipped", "updated")]

    return sorted(daemonsets, key=rank)


def kubelet_groups(report: Report) -> dict[tuple[str | None, str | None], list[str]]:
    """Node names by their kubelet's version before and after, the largest group first."""
    groups = grouped(report["nodes"], lambda node: (node["kubelet"]["before"], node["kubelet"]["after"]))
    return {key: [node["name"] for node in groups[key]] for key in sorted(groups, key=lambda key: -len(groups[key]))}


def failure_groups(report: Report) -> list[list[Failure]]:
    return list(grouped(report["failures"], lambda one: (one["phase"], one["task"], one["cause"])).values())


def first_line(text: str) -> str:
    line = text.strip().partition("\n")[0].strip()
    return line if len(line) <= MAX_LINE_CHARACTERS else line[: MAX_LINE_CHARACTERS - 3] + "..."


def artifacts(report: Report, files: dict[str, str]) -> dict[str, Any]:
    """What a workflow's next job needs to decide. AWX passes it on as variables, so it stays small."""
    return {
        "format_version": report["format_version"],
        "playbook": report["playbook"],
        "check_mode": report["check_mode"],
        "outcome": report["outcome"],
        "seconds": report["seconds"],
        "api_server": report["api_server"],
        "cluster_read": report["cluster_error"] is None,
        "pods": pod_counts(report["daemonsets"]),
        "stale_daemonsets": [key_of(one) for one in report["daemonsets"] if has_state(one, "stale")],
        "failed_daemonsets": [key_of(one) for one in report["daemonsets"] if has_state(one, "failed")],
        "failure_count": len(report["failures"]),
        "failures": [
            {"host": one["host"], "phase": one["phase"], "cause": _inert(first_line(one["cause"]))}
            for one in report["failures"][:MAX_ARTIFACT_ENTRIES]
        ],
        "files": files,
    }


def _inert(text: str) -> str:
    """Extra variables are templates to the job that gets them, so no Jinja delimiter may open in a cause."""
    return re.sub(r"\{(?=[{%#])", "{ ", text)
