"""One seeded rollout under each fault. The limit and the result's rows are checked against the cluster."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from .. import contenders, objects
from ..table import Line
from .rollouts import BATCHES, agent, limit, settle


class Trial:
    def __init__(self, lab):
        self.fleet = lab.fleet(lab.nodes)
        self.chance = random.Random(lab.seed)
        self.old, self.new = settle(self.fleet), next(self.fleet.images)
        self.nodes = sorted(self.fleet.node_names())
        self.over = threading.Event()
        self.result = {}

    def roll(self, meanwhile=lambda: None, **options):
        with ThreadPoolExecutor(1) as pool:
            fault, start = pool.submit(meanwhile), time.monotonic()
            try:
                self.result = contenders.result_of(
                    self.fleet, contenders.ROLLOUT, definition=agent(self.new), **options
                )
            finally:
                self.over.set()
            self.seconds = time.monotonic() - start
            self.on_old, self.on_new = self.fleet.nodes_running(self.old), self.fleet.nodes_running(self.new)
            self.peak = self.fleet.availability.peak
            self.rows = {
                row["node"]: row["outcome"] for each in self.result.get("daemonsets", []) for row in each["nodes"]
            }
            return fault.result()

    def expect_success(self):
        assert not self.result.get("failed"), self.result.get("msg")

    def line(self, fault, wrong_rows):
        outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in Counter(self.rows.values()).most_common())
        examples = ", ".join(f"{node} {self.rows.get(node, 'absent')}" for node in sorted(wrong_rows)[:3])
        allowed = limit(len(self.nodes))
        return Line(
            f"{len(self.nodes):,} simulated nodes, {fault}",
            f"{self.seconds:.1f} s; {outcomes}",
            "",
            f"At most {self.peak} unavailable; {len(wrong_rows)} wrong rows {examples}".rstrip(),
            f"At most {allowed}; no wrong row",
            self.peak <= allowed and not wrong_rows,
        )

    def not_updated(self, nodes):
        return {node for node in nodes if self.rows.get(node) != "updated" or node not in self.on_new}


def dead_nodes(lab):
    trial = Trial(lab)
    dead = set(trial.chance.sample(trial.nodes, max(1, len(trial.nodes) // 20)))
    trial.fleet.kill_nodes(dead)
    trial.roll()
    trial.expect_success()
    wrong = trial.not_updated(set(trial.nodes) - dead) | {node for node in dead if trial.rows.get(node) != "skipped"}
    yield trial.line("5% dead beforehand", wrong)
    trial.fleet.revive_nodes()


def churn(lab):
    trial = Trial(lab)
    fleet, present = trial.fleet, list(trial.nodes)

    def swap_nodes():
        swaps = 0
        while not trial.over.wait(max(0.5, 100 / len(trial.nodes))):
            fleet.remove_node(present.pop(trial.chance.randrange(len(present))))
            fleet.add_node(len(fleet.zones))
            present.append(max(fleet.zones))
            swaps += 1
        return swaps

    swaps = trial.roll(swap_nodes, batches=BATCHES)
    trial.expect_success()
    # A node that joined as the task ended may be skipped or have no row, but none may be left with an old pod.
    joined = set(present) - set(trial.nodes)
    wrong = trial.not_updated(set(present) - joined)
    wrong |= {node for node in joined - trial.on_new if trial.rows.get(node) in ("updated", "unchanged")}
    wrong |= {node for node in joined if trial.rows.get(node) in ("failed", "stale", "restored")}
    wrong |= joined & trial.on_old
    yield trial.line(f"in batches, while {swaps} leave and {swaps} join", wrong)
    fleet.remove_orphans()


def bad_zone(lab):
    trial = Trial(lab)
    fleet = trial.fleet
    zone = trial.chance.choice(objects.ZONES[1:])  # Not the first, so that there is a whole zone to restore.
    fleet.kubelet.crashes = lambda pod: (
        objects.image_of(pod) == trial.new and fleet.zones[pod["spec"]["nodeName"]] == zone
    )
    before = fleet.pods_by_node()
    trial.roll(topology_key=objects.ZONE)
    assert trial.result.get("failed") and trial.result.get("rolled_back"), trial.result.get("msg")
    assert "failed" in trial.rows.values(), "no node is named as failed"
    after = fleet.pods_by_node()

    def true_outcomes(node):
        if node not in trial.on_old:
            return ()
        if before[node][0]["metadata"]["uid"] == after[node][0]["metadata"]["uid"]:
            return ("unchanged",)
        if fleet.zones[node] == zone:
            return ("restored", "failed")
        return ("restored",) if fleet.zones[node] < zone else ()  # A later zone must not be touched.

    wrong = {node for node in trial.nodes if trial.rows.get(node) not in true_outcomes(node)}
    yield trial.line("zone by zone, where new pods crash in one", wrong)


def api_restarts(lab):
    trial = Trial(lab)
    fleet = trial.fleet

    def restart_twice():
        for share in (trial.chance.uniform(0.15, 0.35), trial.chance.uniform(0.55, 0.75)):
            while fleet.availability.images[trial.new] < share * len(trial.nodes):
                assert not trial.over.wait(0.02), f"the task ended before a restart: {trial.result.get('msg')}"
            fleet.plane.restart_api_server()

    trial.roll(restart_twice, batches=BATCHES)
    trial.expect_success()
    yield trial.line("in batches, with the API server killed twice", trial.not_updated(trial.nodes))
