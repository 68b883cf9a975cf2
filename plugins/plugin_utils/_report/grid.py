"""The state of each DaemonSet on each node: what the cluster shows now, joined with what this run's rollouts did."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from .events import Event, Snapshot
from .model import Cell, DaemonSet, Release

STATE_OF_POD = {"stale": "stale", "unhealthy": "failed", "missing": "failed", "unreachable": "skipped"}
CURRENT_OUTCOMES = ("unchanged", "updated", "restored")
# A later rollout that only looked at a node does not erase what an earlier one did there.
ACTIONS = ("updated", "failed", "restored")

Entry = dict[str, Any]


def build_grid(events: list[Event], before: Snapshot, after: Snapshot, *, check_mode: bool) -> list[DaemonSet]:
    rollouts: dict[str, list[Entry]] = defaultdict(list)
    for event in events:
        for rollout in event.rollouts:
            rollouts[key_of(rollout)].append(rollout)
    live = {key_of(entry): entry for entry in after.daemonsets or []}
    # Without a view of the cluster, the rollouts' own rows are the best evidence.
    keys = live if after.daemonsets is not None else rollouts
    return [_daemonset(key, live.get(key), rollouts.get(key, []), before, after, check_mode) for key in sorted(keys)]


def key_of(named: Entry | DaemonSet | Release) -> str:
    return f"{named['namespace']}/{named['name']}"


def _daemonset(
    key: str, live: Entry | None, rollouts: list[Entry], before: Snapshot, after: Snapshot, check_mode: bool
) -> DaemonSet:
    namespace, name = key.split("/")
    rows = _latest_rows(rollouts)
    cells = _live_cells(live) if live else {node: _predicted_cell(row, check_mode) for node, row in rows.items()}
    for node, row in rows.items():
        if node in cells or row["outcome"] == "failed":
            cells[node] = _with_rollout(cells.get(node) or _cell(node, "failed"), row)
    return {
        "namespace": namespace,
        "name": name,
        "drain_only": live["drain_only"] if live else None,
        "config_verified": live["config_verified"] if live else None,
        "paused": live.get("paused") if live else None,
        "images": {"before": before.images.get(key), "after": after.images.get(key)},
        "reasons": list(dict.fromkeys(reason for rollout in rollouts for reason in rollout["reasons"])),
        "nodes": [cells[node] for node in sorted(cells)],
    }


def _latest_rows(rollouts: list[Entry]) -> dict[str, Entry]:
    rows: dict[str, Entry] = {}
    for rollout in rollouts:
        for row in rollout["nodes"]:
            if row["outcome"] in ACTIONS or rows.get(row["node"], {}).get("outcome") not in ACTIONS:
                rows[row["node"]] = row
    return rows


def _cell(node: str, state: str, reason: str | None = None) -> Cell:
    return {"node": node, "state": state, "now": None, "rollout": None, "reason": reason}


def _live_cells(live: Entry) -> dict[str, Cell]:
    cells = {node: _cell(node, "current") for node in live["current"]}
    cells.update({row["node"]: _cell(row["node"], STATE_OF_POD[row["state"]], row["reason"]) for row in live["nodes"]})
    for cell in cells.values():
        cell["now"] = cell["state"]
    return cells


def _predicted_cell(row: Entry, check_mode: bool) -> Cell:
    if check_mode and row["outcome"] == "updated":
        return _cell(row["node"], "stale", "the pod would be replaced")
    return _cell(row["node"], "current" if row["outcome"] in CURRENT_OUTCOMES else row["outcome"], row.get("reason"))


def _with_rollout(cell: Cell, row: Entry) -> Cell:
    cell["rollout"] = row["outcome"]
    if row["outcome"] == "failed":
        # After a rollback the node looks healthy, but it is where the reader has to look.
        cell["state"] = "failed"
        cell["reason"] = row.get("reason") or cell["reason"]
    return cell
