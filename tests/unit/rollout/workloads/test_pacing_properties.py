"""For any fleet, batches and failures."""

import random

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.options import Amount, Pace
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset.node_progress import NodeState
from support.simulated_rollout import Host, Simulation


def amount(rng, least=1):
    return Amount(rng.randint(least, 100), percent=True) if rng.random() < 0.5 else Amount(rng.randint(least, 6))


def any_rollout(seed):
    rng = random.Random(seed)
    bad = rng.choice([0, 0, 1, 8])
    hosts = [
        Host(
            f"node-{number}",
            zone=rng.choice("abc"),
            old=rng.choices(["healthy", "broken", "dead"], [12, 1, 1])[0],
            new=rng.choices(["works", "crashes", "hangs"], [20, bad, bad])[0],
            stops_in=rng.uniform(0.1, 90),
            starts_in=rng.uniform(0.1, 20),
        )
        for number in range(rng.randint(0, 40))
    ]
    sees_nodes = rng.random() < 0.8
    pace = Pace(
        batches=tuple(amount(rng) for _ in range(rng.randint(1, 3))),
        topology_key=rng.choice([None, "zone"]) if sees_nodes else None,
        soak=rng.choice([0, 5]),
        max_failed_nodes=rng.choice([Amount(0), amount(rng, least=0)]),
        wait_timeout=30,
    )
    return Simulation(hosts, pace, amount(rng), sees_nodes=sees_nodes)


@pytest.mark.parametrize("first_seed", range(0, 600, 100))
def test_the_limit_holds_and_each_node_is_visited_once(first_seed):
    for seed in range(first_seed, first_seed + 100):
        check(any_rollout(seed), seed)


def check(simulation, seed):
    hosts, pacer, failed = simulation.hosts, simulation.pacer, simulation.states.members[NodeState.FAILED]
    limit = max(1, simulation.limit.rounded_up(len(hosts)))
    tolerated = simulation.pace.max_failed_nodes.rounded_down(len(hosts))

    def within_limit():
        assert len(simulation.unavailable() - failed) <= limit, seed
        assert len(failed) <= tolerated, seed

    simulation.on_healthy_deletion = within_limit
    visited = simulation.run().deleted
    alive = {host.name for host in hosts if host.old != "dead"}
    bad = {host.name for host in hosts if host.new != "works"} & alive
    assert len(visited) == len(set(visited)), seed
    assert set(visited) <= alive, seed
    assert failed <= bad, seed
    was_healthy = [simulation.by_name[name].old == "healthy" for name in visited]
    assert was_healthy == sorted(was_healthy), seed
    canary = set(pacer.batches[0]) if len(pacer.batches) > 1 else set()
    assert pacer.done == (len(bad) <= tolerated and not bad & canary), seed
    if pacer.done:
        assert (set(visited), simulation.unavailable()) == (alive, bad), seed
    if bad & canary:
        assert set(visited) <= canary, seed
    if simulation.pace.topology_key:
        zones = [simulation.by_name[name].zone for name in visited if simulation.by_name[name].old == "healthy"]
        assert zones == sorted(zones), seed
