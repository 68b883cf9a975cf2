"""Counts and groups, which keep every view of a report short however large the cluster is."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

from ...module_utils._text import first_few
from .grid import key_of
from .model import STATES, Cell, DaemonSet, Failure, Release, Report, Versions
from .releases import findings

MAX_ARTIFACT_ENTRIES = 20
MAX_LINE_CHARACTERS = 300

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


class VersionGroup(NamedTuple):
    part: str
    before: str | None
    after: str | None
    nodes: list[str]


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


def state_now(cell: Cell) -> str | None:
    """None if it was not read. Older reports have only `state`, in which a failure outlasts its rollback."""
    return cell.get("now", cell["state"])


def has_state(daemonset: DaemonSet, state: str) -> bool:
    return any(cell["state"] == state for cell in daemonset["nodes"])


def worst_first(daemonsets: list[DaemonSet]) -> list[DaemonSet]:
    def rank(daemonset: DaemonSet) -> list[bool]:
        counts = pod_counts([daemonset])
        found = [counts["failed"], daemonset.get("paused"), counts["stale"], counts["skipped"], counts["updated"]]
        return [not each for each in found]

    return sorted(daemonsets, key=rank)


def pauses(report: Report) -> dict[str, str]:
    """A sentence for each DaemonSet that is paused."""
    return {
        key_of(one): f"DaemonSet {key_of(one)} is paused since {pause['since'][:19].replace('T', ' ')} UTC, "
        f"with its canary on {first_few(pause['nodes'], 3) or 'no node any more'}."
        for one in report["daemonsets"]
        if (pause := one.get("paused"))
    }


def troubled_releases(report: Report) -> list[Release]:
    return [release for release in report.get("releases") or () if any(findings(release))]


def releases_worst_first(report: Report) -> list[Release]:
    return sorted(report.get("releases") or (), key=lambda one: (not any(findings(one)), not one.get("paused")))


def version_groups(report: Report) -> list[VersionGroup]:
    """The nodes that went from the same version to the same version; control planes, then kubelets, most first."""
    control_planes = [(node["name"], node["control_plane"]) for node in report["nodes"]]
    kubelets = [(node["name"], node["kubelet"]) for node in report["nodes"]]
    return _version_groups("Control plane", control_planes) + _version_groups("Kubelet", kubelets)


def has_new_versions(report: Report) -> bool:
    return any(group.before not in (None, group.after) for group in version_groups(report))


def _version_groups(part: str, versions: list[tuple[str, Versions]]) -> list[VersionGroup]:
    alike = grouped(versions, lambda entry: (entry[1]["before"], entry[1]["after"]))
    groups = [VersionGroup(part, *key, [name for name, _ in group]) for key, group in alike.items() if any(key)]
    return sorted(groups, key=lambda group: -len(group.nodes))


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
        "paused_daemonsets": list(pauses(report)),
        "troubled_releases": [key_of(one) for one in troubled_releases(report)],
        "failure_count": len(report["failures"]),
        "failures": [
            {"host": one["host"], "phase": one["phase"], "cause": inert(first_line(one["cause"]))}
            for one in report["failures"][:MAX_ARTIFACT_ENTRIES]
        ],
        "files": files,
    }


def inert(text: str) -> str:
    """Extra variables are templates to the job that gets them, so no Jinja delimiter may open in a cause."""
    return re.sub(r"\{(?=[{%#])", "{ ", text)
