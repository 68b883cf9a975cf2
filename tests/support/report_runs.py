"""Made-up runs of any size, for the report's tests."""

import random

from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.assemble import assemble
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.events import Event, Run, Snapshot

START = 1_800_000_000.0
RUN = Run("upgrade", START, check_mode=False, directory="unused")
CRASH = "container agent keeps crashing (exit 1, 2 restarts)"


def phase(host, name, at):
    return Event("phase", START + at, host, phase=name)


def failure(host, cause, at, task="Drain the node", rollouts=()):
    return Event("failure", START + at, host, task=task, cause=cause, rollouts=list(rollouts))


def rollout(key, reasons=("image changed",), **outcomes):
    namespace, name = key.split("/")
    rows = [
        {"node": node, "outcome": outcome, **({"reason": CRASH, "log": "fatal"} if outcome == "failed" else {})}
        for node, outcome in outcomes.items()
    ]
    return {"namespace": namespace, "name": name, "reasons": list(reasons), "nodes": rows}


def handed_over(*rollouts):
    return Event("rollout", START, "localhost", rollouts=list(rollouts))


def live(key, current=(), **problems):
    """An entry of k8s_daemonset_info. Each problem is node=(state, reason)."""
    namespace, name = key.split("/")
    rows = [{"node": node, "pod": None, "state": state, "reason": why} for node, (state, why) in problems.items()]
    return {
        "namespace": namespace,
        "name": name,
        "drain_only": False,
        "config_verified": True,
        "current": list(current),
        "nodes": rows,
    }


def report_of(events=(), before=None, after=None, *, run=RUN, at=100, moment="end", lost_hosts=()):
    return assemble(
        run,
        list(events),
        before or Snapshot(),
        after or Snapshot(),
        now=START + at,
        moment=moment,
        lost_hosts=lost_hosts,
    )


def fleet_report(size, daemonsets=10):
    """An upgrade in batches of 5%, in which the last node's drain fails and 1% of the others are dead."""
    nodes = [f"worker-{index:04}" for index in range(size)]
    events, end = _node_upgrades(nodes)
    keys = ["logging/fluent-bit", "kube-system/kube-proxy", *(f"team-{n}/agent" for n in range(daemonsets - 2))]
    dead = dict.fromkeys(nodes[50::100], ("unreachable", "the node is not Ready"))
    stale = dict.fromkeys(nodes[::7], ("stale", "ConfigMap agent changed"))
    entries = [live(key, [node for node in nodes if node not in dead], **dead) for key in keys[:-1]]
    entries.append(live(keys[-1], [node for node in nodes if node not in dead | stale], **(stale | dead)))
    outcomes = {node: "updated" for node in nodes if node not in dead} | {nodes[1]: "failed"}
    events.append(handed_over(rollout(keys[0], **outcomes)))
    images = {key: [f"registry.example.com/{key}:1.0"] for key in keys}
    before = Snapshot("v1.33.4", dict.fromkeys(nodes, "v1.33.4"), {}, images, control_planes={nodes[0]: "v1.33.4"})
    after = Snapshot(
        "v1.34.3",
        dict.fromkeys(nodes, "v1.34.3") | {nodes[-1]: "v1.33.4"},
        {node: node not in dead for node in nodes},
        images | {keys[0]: [f"registry.example.com/{keys[0]}:2.0"]},
        entries,
        control_planes={nodes[0]: "v1.34.3"},
    )
    return report_of(events, before, after, at=end)


def _node_upgrades(nodes):
    chance = random.Random(1)
    events = [
        phase(node, name, at) for name, at in (("preflight", 0), ("download", 12), ("done", 30)) for node in nodes
    ]
    clock, batch_size = 30, max(1, len(nodes) // 20)
    for first in range(0, len(nodes), batch_size):
        for name, longest in (("drain", 120), ("upgrade", 60), ("wait", 30), ("done", 1)):
            for node in nodes[first : first + batch_size]:
                if node != nodes[-1] or name == "drain":
                    events.append(phase(node, name, clock + chance.random()))
            clock += chance.uniform(longest / 2, longest) + 1
    events.append(failure(nodes[-1], "Pod shop/db-0 could not be evicted: its budget shop/db allows none.", clock))
    return events, clock + 2
