"""Lays out the page's timeline and grid."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import median

from .model import Cell, DaemonSet, Host, Report
from .summary import grouped

# Past this many rows, the timeline is condensed and the grid merges the nodes that look alike.
MAX_ROWS = 30
MAX_NOTABLE_HOSTS = 10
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
    cells: list[Cell | None]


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
    return sorted(hosts, key=lambda host: (host["outcome"] != "failed", -busy_seconds(host)))[:MAX_NOTABLE_HOSTS]


def ticks(seconds: float) -> list[int]:
    step = next((step for step in TICK_SECONDS if seconds / step <= MAX_TICKS), int(seconds))
    return [tick for tick in range(0, int(seconds) + 1, step) if tick <= seconds * 0.96]


def grid_rows(daemonsets: list[DaemonSet]) -> list[GridRow]:
    """A row for each node; in a large cluster a row for each distinct pattern, the worst first."""
    columns = [{cell["node"]: cell for cell in daemonset["nodes"]} for daemonset in daemonsets]
    nodes = sorted({node for column in columns for node in column})
    rows = [GridRow([node], [column.get(node) for column in columns]) for node in nodes]
    if len(rows) <= MAX_ROWS:
        return rows
    alike = grouped(
        rows, lambda row: tuple(cell and (cell["state"], cell["rollout"] == "updated") for cell in row.cells)
    )
    return sorted((GridRow([row.nodes[0] for row in group], group[0].cells) for group in alike.values()), key=_rank)


def _rank(row: GridRow) -> tuple[bool, bool, bool, int]:
    states = {cell["state"] for cell in row.cells if cell}
    return ("failed" not in states, "stale" not in states, "skipped" not in states, -len(row.nodes))


def findings(daemonset: DaemonSet) -> dict[tuple[str, str], list[str]]:
    """The nodes that are not current, by state and reason; failures first, then the largest group."""
    cells = (cell for cell in daemonset["nodes"] if cell["state"] != "current")
    groups = grouped(cells, lambda cell: (cell["state"], cell["reason"] or ""))
    order = sorted(groups, key=lambda key: (key[0] != "failed", -len(groups[key])))
    return {key: [cell["node"] for cell in groups[key]] for key in order}
