"""Whether anything was broken when the run ended. It is judged by what was read, and says what was not."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from . import releases
from .grid import key_of
from .model import Node, Report
from .summary import first_line, state_now
from .wording import count, first_few

# A failure in one of these phases is about something that the report does not read.
UNREAD_BY_PHASE = {"workloads": "the workloads", "control plane": "the control plane"}
BEFORE_ANY_CHANGE = (None, "preflight", "download", "backup")


@dataclass(frozen=True)
class Health:
    broken: list[str]
    unknown: list[str]
    others: list[str]
    scope: str

    @property
    def answer(self) -> str:
        return "Yes" if self.broken else "Not known" if self.unknown else "Nothing found"

    @property
    def tone(self) -> str:
        return "failed" if self.broken else "stale" if self.unknown else "current"

    @property
    def sentences(self) -> list[str]:
        return [*self.broken, *self.unknown, *self.others]


def of(report: Report) -> Health:
    within = f" in the namespace {report['namespace']}" if report.get("namespace") else ""
    scope = f"At the run's end. No workloads were read but DaemonSets and releases{within}."
    if report["cluster_error"]:
        scope = ""
    return Health(list(_broken(report)), list(dict.fromkeys(_unknown(report))), list(_others(report)), scope)


def nodes_by_daemonset(report: Report, state: str) -> dict[str, list[str]]:
    """Where each DaemonSet's pods are in this state now."""
    found = {
        key_of(daemonset): [cell["node"] for cell in daemonset["nodes"] if state_now(cell) == state]
        for daemonset in report["daemonsets"]
    }
    return {key: nodes for key, nodes in found.items() if nodes}


def _broken(report: Report) -> Iterator[str]:
    if unready := [node["name"] for node in report["nodes"] if node["ready"] is False]:
        yield f"Not Ready: {first_few(unready)}."
    if left := [node["name"] for node in _failed_nodes(report) if node.get("cordoned")]:
        yield f"Cordoned after the failure: {first_few(left)}."
    for key, nodes in nodes_by_daemonset(report, "failed").items():
        yield f"DaemonSet {key} has no healthy pod on {first_few(nodes)}."
    for release in report.get("releases") or ():
        if not release["error"]:
            yield from (first_line(text) for state, text in releases.findings(release) if state == "failed")


def _unknown(report: Report) -> Iterator[str]:
    if report["cluster_error"]:
        yield "The cluster could not be read in full."
        return
    if not report["nodes"]:
        yield "No node was seen."
    if report.get("releases", ()) is None:
        yield "Releases were not read."
    for release in report.get("releases") or ():
        if release["error"]:
            yield f"Release {key_of(release)} could not be checked."
    standing = [failure for failure in report["failures"] if not failure.get("rolled_back")]
    for failure in standing:
        if part := UNREAD_BY_PHASE.get(failure["phase"] or ""):
            yield f"The run failed at {part}, which this report cannot judge."
    if standing:
        for check in report.get("checks") or ():
            if not check["passed"]:
                yield f'The check "{check["name"]}" did not pass.'


def _others(report: Report) -> Iterator[str]:
    """What is well, or only out of date."""
    if report["cluster_error"]:
        return
    if ready := [node["ready"] for node in report["nodes"] if node["ready"] is not None]:
        yield f"Ready: {sum(ready):,} of {count(len(ready), 'node')}."
    if states := [state for one in report["daemonsets"] for cell in one["nodes"] if (state := state_now(cell))]:
        stale = f". Stale: {states.count('stale'):,}" if "stale" in states else ""
        yield f"Healthy: {states.count('current'):,} of {count(len(states), 'DaemonSet pod')}{stale}."
    failed = _failed_nodes(report)
    if back := [node["name"] for node in failed if node["ready"] and not node.get("cordoned")]:
        yield f"Ready after the failure: {first_few(back)}."
    if cordoned := [node["name"] for node in report["nodes"] if node.get("cordoned") and node not in failed]:
        yield f"Cordoned: {first_few(cordoned)}."  # which may well be an admin's doing


def _failed_nodes(report: Report) -> list[Node]:
    """Those whose host failed while the run was changing it."""
    plan = report.get("plan")
    node_of = {drain["host"]: drain["node"] for drain in plan["drains"]} if plan else {}
    hosts = (failure["host"] for failure in report["failures"] if failure["phase"] not in BEFORE_ANY_CHANGE)
    names = {node_of.get(host, host) for host in hosts}
    return [node for node in report["nodes"] if node["name"] in names]
