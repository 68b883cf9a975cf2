"""Puts a run's events and two snapshots of the cluster together into the report."""

from __future__ import annotations

from collections.abc import Collection
from datetime import datetime, timezone
from typing import Literal

from .events import Event, Run, Snapshot
from .grid import build_grid
from .model import FORMAT_VERSION, Node, Report
from .timeline import CUT_SHORT, LOST, Timeline

# When the report is written: as the playbook's last play, from a rescue, or as Ansible exits without either.
Moment = Literal["end", "failure", "exit"]


def assemble(
    run: Run,
    events: list[Event],
    before: Snapshot,
    after: Snapshot,
    *,
    now: float,
    moment: Moment,
    lost_hosts: Collection[str] = (),
) -> Report:
    timeline = Timeline(run.started, events)
    timeline.lose(lost_hosts, now, LOST)
    paused = next((event.cause for event in events if event.kind == "paused"), None)
    ended = "paused" if paused else "succeeded"
    outcome = "failed" if timeline.failures else "interrupted" if moment == "exit" else ended
    if moment == "exit":
        timeline.lose(timeline.busy_hosts, now, CUT_SHORT)
    timeline.close(now, "done" if moment == "end" else "unfinished")
    return {
        "format_version": FORMAT_VERSION,
        "playbook": run.playbook,
        "check_mode": run.check_mode,
        "outcome": outcome,
        "started": started(run),
        "seconds": round(now - run.started, 1),
        "cluster_error": after.error,
        "server": after.server or before.server,
        "user": after.user or before.user,
        "namespace": after.namespace,
        "api_server": {"before": before.api_server, "after": after.api_server},
        "nodes": _nodes(before, after),
        "hosts": timeline.hosts,
        "daemonsets": build_grid(events, before, after, check_mode=run.check_mode),
        "failures": timeline.failures,
        "plan": next((event.plan for event in reversed(events) if event.kind == "plan"), None),
        "paused": paused,
        "checks": [check for event in events for check in event.checks],
        "releases": after.releases,
    }


def started(run: Run) -> str:
    return datetime.fromtimestamp(run.started, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def _nodes(before: Snapshot, after: Snapshot) -> list[Node]:
    return [
        {
            "name": name,
            "ready": after.ready.get(name),
            "cordoned": after.cordoned.get(name),
            "control_plane": {"before": before.control_planes.get(name), "after": after.control_planes.get(name)},
            "kubelet": {"before": before.kubelets.get(name), "after": after.kubelets.get(name)},
        }
        for name in sorted({*before.kubelets, *after.kubelets, *after.ready})
    ]
