"""Whether what a report found should fail the play."""

from __future__ import annotations

from collections.abc import Collection

from ...module_utils._errors import UpkeepError
from . import releases
from .grid import key_of
from .model import Report
from .summary import pauses
from .wording import first_few

BAD_STATES = ("stale", "failed", "skipped", "paused")
MAX_LINES = 10


def states_to_fail_on(given: Collection[str]) -> list[str]:
    """An unanswered survey question arrives as one empty string, and `-e` keeps the spaces after commas."""
    states = list(dict.fromkeys(state.strip().lower() for state in given if state.strip()))
    if unknown := [state for state in states if state not in BAD_STATES]:
        raise UpkeepError(f"report_fail_on has {unknown[0]!r}. Use any of: {', '.join(BAD_STATES)}.")
    return states


def objection(report: Report, fail_on: Collection[str], *, needs_cluster: bool) -> str | None:
    """Why the report is not acceptable, or None. What could not be checked never passes."""
    if report["cluster_error"] and (needs_cluster or fail_on):
        return f"Could not read the cluster: {report['cluster_error']}"
    found = findings(report, fail_on)
    if len(found) > MAX_LINES:
        found[MAX_LINES:] = [f"The report has {len(found) - MAX_LINES} more."]
    return "\n".join(found) or None


def findings(report: Report, states: Collection[str]) -> list[str]:
    """A sentence for each DaemonSet and each part of a release that is in one of these states."""
    found = list(pauses(report).values()) if "paused" in states else []
    for daemonset in report["daemonsets"]:
        for state in states:
            cells = [cell for cell in daemonset["nodes"] if cell["state"] == state]
            if cells:
                nodes = first_few([cell["node"] for cell in cells])
                why = f" ({cells[0]['reason']})" if cells[0]["reason"] else ""
                found.append(f"DaemonSet {key_of(daemonset)} is {state} on {nodes}{why}.")
    for release in report.get("releases") or ():
        found += dict.fromkeys(text for state, text in releases.findings(release) if state in states)
    return found


def record_objection(report: Report, cause: str) -> None:
    report["outcome"] = "failed"
    report["failures"].append(
        {"host": "localhost", "phase": None, "task": None, "cause": cause, "pods": [], "rolled_back": False}
    )
