"""The top of the page, for a reader who did not start the run: what happened, and what to do next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from . import health, releases
from .grid import key_of
from .model import DaemonSet, Report
from .summary import failure_groups, first_line, grouped, pauses
from .wording import caveat, count, first_few, headline

JOBS = {
    "audit": "Audit",
    "backup": "Backup",
    "patch_nodes": "Node patching",
    "preflight": "Preflight",
    "restore_control_plane": "Control plane restore",
    "upgrade": "Cluster upgrade",
    "upgrade_components": "Rollout",
    "upgrade_control_plane": "Control plane upgrade",
    "upgrade_nodes": "Node upgrade",
}


@dataclass(frozen=True)
class Brief:
    title: str
    tone: str
    happened: list[str]
    health: health.Health
    next_steps: list[str]


def of(report: Report) -> Brief:
    found = health.of(report)
    has_caveat = caveat(report) or (report["outcome"] == "succeeded" and found.broken)
    happened = [*_failures(report), *_versions(report), *_drains(report), *_rollouts(report)]
    return Brief(
        _title(report),
        "stale" if has_caveat else report["outcome"],
        happened or [_uneventful(report)],
        found,
        list(_next_steps(report, found)) or ["Nothing."],
    )


def _title(report: Report) -> str:
    job = JOBS.get(report["playbook"], report["playbook"])
    has_paused = any(one.get("paused") and _rolled(one) for one in report["daemonsets"])
    if report["outcome"] == "succeeded" and has_paused and not report["check_mode"]:
        return f"{job} paused at a canary"
    named = report.copy()
    named["playbook"] = job
    return headline(named) + caveat(report)


def _rolled(daemonset: DaemonSet) -> Counter[str]:
    return Counter(cell["rollout"] for cell in daemonset["nodes"] if cell["rollout"])


def _failures(report: Report) -> Iterator[str]:
    for group in failure_groups(report):
        hosts, first = [failure["host"] for failure in group], group[0]
        cause = first_line(first["cause"])
        if cause.endswith(":"):  # it only announces a list
            cause += " " + first_line(first["cause"].strip().partition("\n")[2])
        yield cause if hosts == ["localhost"] else f"{first_few(hosts)} failed. {cause}"
        if first.get("rolled_back"):
            yield "That rollout was rolled back."
    if paused := report.get("paused"):
        yield paused


def _versions(report: Report) -> Iterator[str]:
    control_planes = {node["name"]: node["control_plane"] for node in report["nodes"]}
    kubelets = {node["name"]: node["kubelet"] for node in report["nodes"]}
    for noun, versions in (("control plane node", control_planes), ("node", kubelets)):
        now = {name: after for name, each in versions.items() if (after := each["after"])}
        reached = {after for name, after in now.items() if versions[name]["before"] not in (None, after)}
        if not reached:
            continue
        groups = sorted(grouped(now, now.__getitem__).items(), key=lambda group: group[0] not in reached)
        yield from (
            f"Now on {version}: {len(names):,} of {count(len(now), noun)}."
            if version in reached
            else f"Still on {version}: {first_few(names)}."
            for version, names in groups
        )


def _drains(report: Report) -> Iterator[str]:
    """A host is `done` even if the run ended before its turn."""
    plan = report.get("plan")
    if plan and report["outcome"] != "succeeded" and not report["check_mode"] and report["playbook"] != "preflight":
        begun = {host["name"] for host in report["hosts"] if any(each["name"] == "drain" for each in host["phases"])}
        planned = [drain["host"] for drain in plan["drains"]]
        if left := [host for host in planned if host not in begun]:
            yield f"The run did not get to drain {len(left):,} of its {count(len(planned), 'node')}."


def _rollouts(report: Report) -> Iterator[str]:
    paused, got = pauses(report), "would get" if report["check_mode"] else "got"
    for daemonset in report["daemonsets"]:
        key, nodes = key_of(daemonset), count(len(daemonset["nodes"]), "node")
        if updated := _rolled(daemonset)["updated"]:
            yield f"DaemonSet {key} {got} a new pod on {updated:,} of {nodes}."
        if key in paused:
            yield paused[key]


def _uneventful(report: Report) -> str:
    if report["check_mode"] or report["playbook"] in ("audit", "preflight"):
        return "The run changed nothing in the cluster."
    if report["outcome"] == "interrupted":
        return "Ansible stopped before the run's end."
    hosts = [host for host in report["hosts"] if host["name"] != "localhost"]
    return f"The run finished on {count(len(hosts), 'host')}." if hosts else "The run finished."


def _next_steps(report: Report, found: health.Health) -> Iterator[str]:
    if found.broken:
        yield "First see to what is broken."
    elif found.unknown:
        yield "First check what this report could not."
    if report["failures"]:
        yield "Mend the cause under Failures, and run the same command again."
    elif report["outcome"] != "succeeded":
        yield "Run the same command to go on."
    if pauses(report):
        yield "If the canary does well, promote it: run its rollout without pause_after."
        yield "If not, call it off: run it with state: rolled_back."
    if report["outcome"] == "succeeded" and not report["check_mode"]:
        yield from _updates(report)


def _updates(report: Report) -> Iterator[str]:
    drain_only = {key_of(one) for one in report["daemonsets"] if one["drain_only"]}
    stale = list(health.nodes_by_daemonset(report, "stale"))
    if keys := [key for key in stale if key not in drain_only]:
        yield f"Roll out {first_few(keys)} to replace the stale pods."
    if keys := [key for key in stale if key in drain_only]:
        yield f"Drain the nodes that have stale pods of {first_few(keys)}."
    readable = [each for each in report.get("releases") or () if not each["error"]]
    if keys := [key_of(each) for each in readable if "stale" in dict(releases.findings(each))]:
        yield f"Roll out the release {first_few(keys)} again, as the cluster differs from it."
