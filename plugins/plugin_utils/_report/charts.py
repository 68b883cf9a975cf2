"""Lays out the page's timeline, grid and plan."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from statistics import median

from .model import Cell, DaemonSet, Drain, Host, Plan, Report
from .summary import grouped, state_now

MAX_ROWS = 30  # past this many, the timeline is condensed
FEW_ROWS = 8  # past this many, the grid merges the nodes that look alike, and lists fold what is well
MAX_FAILED_HOSTS = 10
MAX_SLOW_HOSTS = 3
# The symbol and the label of each way in which the grid shows a pod, the worst first.
LOOKS = {
    "failed": ("✕", "failed"),
    "recovered": ("↩", "failed, recovered"),
    "stale": ("!", "stale"),
    "skipped": ("?", "skipped"),
    "canary": ("◆", "canary"),
    "waiting": ("○", "waiting for promotion"),
    "updated": ("↻", "replaced in this run"),
    "current": ("✓", "current"),
}
PALETTE_SIZE = 10
TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 21600, 43200, 86400)
MAX_TICKS = 8


@dataclass(frozen=True)
class PhaseKind:
    colour: int
    median: float
    longest: float


@dataclass(frozen=True)
class GridRow:
    nodes: list[str]
    looks: tuple[str | None, ...]


def phase_kinds(hosts: list[Host]) -> dict[str, PhaseKind]:
    """Each phase's colour and usual length, in order of first appearance."""
    phases = sorted((phase for host in hosts for phase in host["phases"]), key=lambda phase: phase["start"])
    kinds = {}
    for index, (name, group) in enumerate(grouped(phases, lambda phase: phase["name"]).items()):
        lengths = [phase["seconds"] for phase in group]
        kinds[name] = PhaseKind(index % PALETTE_SIZE, median(lengths), max(lengths))
    return kinds


def busy_seconds(host: Host) -> float:
    return sum(phase["seconds"] for phase in host["phases"])


def timeline_hosts(report: Report) -> list[Host]:
    """Hosts in the order of their longest phase, which draws the batches of an upgrade as a staircase."""
    hosts = [host for host in report["hosts"] if host["phases"]]
    return sorted(hosts, key=lambda host: max(host["phases"], key=lambda phase: phase["seconds"])["start"])


def notable_hosts(hosts: list[Host]) -> list[Host]:
    """The failed hosts, then the slowest."""
    slowest = sorted(hosts, key=lambda host: -busy_seconds(host))
    failed = [host for host in slowest if host["outcome"] == "failed"]
    return failed[:MAX_FAILED_HOSTS] + [host for host in slowest if host["outcome"] != "failed"][:MAX_SLOW_HOSTS]


def ticks(seconds: float) -> list[int]:
    step = next((step for step in TICK_SECONDS if seconds / step <= MAX_TICKS), int(seconds))
    return [tick for tick in range(0, int(seconds) + 1, step) if tick <= seconds * 0.96]


def look(daemonset: DaemonSet, cell: Cell) -> str:
    """A key of LOOKS. It tells apart what `state` does not: a failure that is over, and a canary from the old pods."""
    if cell["state"] == "failed" and state_now(cell) == "current":
        return "recovered"
    if cell["state"] != "current":
        return cell["state"]
    if pause := daemonset.get("paused"):
        return "canary" if cell["node"] in pause["nodes"] else "waiting"
    return "updated" if cell["rollout"] == "updated" else "current"


def look_counts(daemonsets: list[DaemonSet]) -> dict[str, int]:
    found = Counter(look(daemonset, cell) for daemonset in daemonsets for cell in daemonset["nodes"])
    return {name: found[name] for name in LOOKS if found[name]}


def grid_rows(daemonsets: list[DaemonSet]) -> list[GridRow]:
    """A row for each node; beyond a few, a row for each distinct pattern, the worst first."""
    columns = [{cell["node"]: look(daemonset, cell) for cell in daemonset["nodes"]} for daemonset in daemonsets]
    nodes = sorted({node for column in columns for node in column})
    rows = [GridRow([node], tuple(column.get(node) for column in columns)) for node in nodes]
    if len(rows) <= FEW_ROWS:
        return rows
    alike = grouped(rows, lambda row: row.looks)
    return sorted((GridRow([row.nodes[0] for row in group], looks) for looks, group in alike.items()), key=_rank)


def _rank(row: GridRow) -> tuple[list[bool], int]:
    return [name not in row.looks for name in LOOKS], -len(row.nodes)


def findings(daemonset: DaemonSet) -> dict[tuple[str, str], list[str]]:
    """The nodes that are not current, by look and reason; the worst first, then the largest group."""
    cells = (cell for cell in daemonset["nodes"] if cell["state"] != "current")
    groups = grouped(cells, lambda cell: (look(daemonset, cell), cell["reason"] or ""))
    order = sorted(groups, key=lambda key: (list(LOOKS).index(key[0]), -len(groups[key])))
    return {key: [cell["node"] for cell in groups[key]] for key in order}


def drain_rows(plan: Plan) -> list[tuple[int, Drain]]:
    """Each drain with the number of its batch. Beyond a few, those that cost something come first."""
    numbers = {host: number for number, batch in enumerate(plan["batches"], 1) for host in batch}
    rows = [(numbers[drain["host"]], drain) for drain in plan["drains"]]
    return rows if len(rows) <= FEW_ROWS else sorted(rows, key=lambda row: not _is_costly(row[1]))


def filled_columns(rows: list[tuple[int, Drain]]) -> set[str]:
    return {key for _, drain in rows for key, value in drain.items() if value}


def costly_drains(plan: Plan) -> int:
    return sum(map(_is_costly, plan["drains"]))


def _is_costly(drain: Drain) -> bool:
    return bool(drain["lost_pods"] or drain["lost_data"] or drain["down"] or drain["unwell"])
