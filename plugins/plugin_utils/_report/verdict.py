"""Whether what a report found should fail the play."""

from __future__ import annotations

from collections.abc import Collection

from .grid import key_of
from .model import Report
from .wording import first_few

MAX_LINES = 10


def objection(report: Report, fail_on: Collection[str], *, needs_cluster: bool) -> str | None:
    """Why the report is not acceptable, or None. What could not be checked never passes."""
    if report["cluster_error"] and (needs_cluster or fail_on):
        return f"Could not read the cluster: {report['cluster_error']}"
    findings = []
    for daemonset in report["daemonsets"]:
        for state in dict.fromkeys(fail_on):
            cells = [cell for cell in daemonset["nodes"] if cell["state"] == state]
            if cells:
                nodes = first_few([cell["node"] for cell in cells])
                why = f" ({cells[0]['reason']})" if cells[0]["reason"] else ""
                findings.append(f"DaemonSet {key_of(daemonset)} is {state} on {nodes}{why}.")
    if len(findings) > MAX_LINES:
        findings[MAX_LINES:] = [f"The report has {len(findings) - MAX_LINES} more."]
    return "\n".join(findings) or None


def record_objection(report: Report, cause: str) -> None:
    report["outcome"] = "failed"
    report["failures"].append({"host": "localhost", "phase": None, "task": None, "cause": cause, "pods": []})
