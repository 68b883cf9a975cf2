"""The report as a few lines for the terminal."""

from __future__ import annotations

from collections import Counter

from .grid import key_of
from .model import STATES, Report, identity
from .releases import findings
from .summary import failure_groups, first_line, pauses, pod_counts, releases_worst_first, version_groups, worst_first
from .wording import caveat, change, count, duration, first_few, headline

MAX_DAEMONSETS = 12
MAX_GROUPS = 5


def render_table(report: Report, files: dict[str, str]) -> str:
    title = f"{headline(report)} after {duration(report['seconds'])}{caveat(report)}"
    sections = [
        [title, *aligned(_overview(report))],
        _daemonsets(report),
        list(pauses(report).values())[:MAX_DAEMONSETS],
        _releases(report),
        _failures(report),
        [f"Report: {files['html']}"] if files else [],
    ]
    return joined(sections)


def joined(sections: list[list[str]]) -> str:
    return "\n\n".join("\n".join(map(_printable, lines)) for lines in sections if lines)


def _overview(report: Report) -> list[list[str]]:
    rows = []
    if cluster := identity(report):
        rows.append(["Cluster", cluster])
    if any(report["api_server"].values()):
        rows.append(["API server", change(report["api_server"]["before"], report["api_server"]["after"])])
    groups = version_groups(report)
    rows += [[one.part, f"{change(one.before, one.after)} on {first_few(one.nodes)}"] for one in groups[:MAX_GROUPS]]
    if len(groups) > MAX_GROUPS:
        rows.append(["", f"and {count(len(groups) - MAX_GROUPS, 'more group')} of nodes"])
    if unready := [node["name"] for node in report["nodes"] if node["ready"] is False]:
        rows.append(["Not Ready", first_few(unready)])
    if outcomes := Counter(host["outcome"] for host in report["hosts"]):
        rows.append(["Hosts", ", ".join(f"{number:,} {outcome}" for outcome, number in sorted(outcomes.items()))])
    if checks := report.get("checks"):
        passed = sum(check["passed"] for check in checks)
        rows.append(["Checks", f"{passed:,} passed" + (f", {len(checks) - passed} failed" * (passed < len(checks)))])
    if paused := report.get("paused"):
        rows.append(["Left", f"{paused} Run the same command to go on."])
    if report["cluster_error"]:
        rows.append(["Not read", first_line(report["cluster_error"])])
    elif report.get("releases", ()) is None:
        rows.append(["Not read", "releases, as this user may not list Secrets"])
    return rows


def _daemonsets(report: Report) -> list[str]:
    daemonsets = worst_first(report["daemonsets"])
    if not daemonsets:
        return []
    rows = [["DAEMONSET", *(state.upper() for state in STATES), "TO REPLACE" if report["check_mode"] else "REPLACED"]]
    rows += [[key_of(one), *map(str, pod_counts([one]).values())] for one in daemonsets[:MAX_DAEMONSETS]]
    if rest := daemonsets[MAX_DAEMONSETS:]:
        rows.append([f"{len(rest)} more", *map(str, pod_counts(rest).values())])
    return aligned(rows)


def _releases(report: Report) -> list[str]:
    releases = releases_worst_first(report)
    if not releases:
        return []
    rows = [["RELEASE", "REVISION", "CURRENT WORKLOADS", "DRIFTED OBJECTS"]]
    for one in releases[:MAX_DAEMONSETS]:
        current = f"{sum(each['state'] == 'current' for each in one['workloads'])}/{len(one['workloads'])}"
        rows.append([key_of(one), str(one["revision"] or "-"), current, str(len(one["drift"]))])
    texts = list(dict.fromkeys(first_line(text) for one in releases for _, text in findings(one)))
    is_cut = len(releases) > MAX_DAEMONSETS or len(texts) > MAX_GROUPS
    return [*aligned(rows), *texts[:MAX_GROUPS], *(["The report has more."] if is_cut else [])]


def _failures(report: Report) -> list[str]:
    groups = failure_groups(report)
    lines = []
    for group in groups[:MAX_GROUPS]:
        phase = f" in {group[0]['phase']}" if group[0]["phase"] else ""
        lines.append(f"{first_few([one['host'] for one in group])} failed{phase}: {first_line(group[0]['cause'])}")
    if len(groups) > MAX_GROUPS:
        lines.append(f"The report has {count(len(groups) - MAX_GROUPS, 'more cause')}.")
    return lines


def aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _printable(line: str) -> str:
    """A pod's log may hold escape sequences, which a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in line)
