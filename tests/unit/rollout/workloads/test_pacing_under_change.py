"""Nodes and old pods that change while the pacer works."""

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._pods.pod import Node, Pod, Symptom, Taint
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.options import ALL, Amount, Pace
from support.simulated_rollout import Host, Simulation

CANARY = Pace(batches=(Amount(1), ALL), soak=10)


def hosts(count, **fields):
    return [Host(f"n{number}", **fields) for number in range(count)]


LOSSES = {
    "leaves": (Node("n0"), True),
    "is scaled down": (Node("n0", False, taints=(Taint("ToBeDeletedByClusterAutoscaler", "", "NoSchedule"),)), False),
}


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("at", [0.5, 2, 5], ids=["stopping", "starting", "soaking"])
def test_a_canary_whose_node_goes_is_followed_by_another(loss, at):
    simulation = Simulation(hosts(5, new="flaps"), CANARY, limit=ALL)
    simulation.after(at, lambda: simulation.states.see_node(*LOSSES[loss], simulation.now))
    simulation.run()
    assert (simulation.pacer.failed, simulation.deleted) == (True, ["n0", "n1"])


@pytest.mark.parametrize("at", [0.5, 2, 5], ids=["stopping", "starting", "soaking"])
def test_a_canary_whose_node_is_not_ready_lets_nothing_through(at):
    simulation = Simulation(hosts(5), CANARY, limit=ALL)
    simulation.after(at, lambda: simulation.states.see_node(Node("n0", False), False, simulation.now))
    simulation.run()
    assert (simulation.pacer.failed, simulation.deleted) == (True, ["n0"])


def turn_unready(simulation):
    for pod in list(simulation.pods.values()):
        if pod and pod.revision == "old" and pod.grace is None:
            simulation.show(pod._replace(ready=False))


@pytest.mark.parametrize(("pace", "limit"), [(CANARY, ALL), (Pace(soak=10), Amount(1))], ids=["canary", "limit"])
def test_old_pods_that_turn_unready_are_not_all_given_an_unproved_template(pace, limit):
    simulation = Simulation(hosts(6, new="crashes"), pace, limit)
    simulation.after(0.5, lambda: turn_unready(simulation))
    simulation.run()
    assert (simulation.pacer.failed, len(simulation.deleted)) == (True, 1)


def test_they_are_all_replaced_once_it_is_proved():
    simulation = Simulation(hosts(6), CANARY)
    simulation.after(0.5, lambda: turn_unready(simulation))
    simulation.run()
    assert (simulation.pacer.done, len(simulation.deleted)) == (True, 6)
    assert sorted(simulation.deleted_at.values())[1] >= 3 + CANARY.soak


def test_nodes_that_keep_joining_neither_stall_a_rollout_nor_widen_it():
    simulation, down = Simulation(hosts(6), Pace(wait_timeout=60)), []
    simulation.on_healthy_deletion = lambda: down.append(len(simulation.unavailable()))

    def join(number):
        name = f"joined{number}"
        pod = Pod(name, name, name, "new", False, symptom=Symptom("ContainerCreating"))
        simulation.states.desired += 1
        simulation.states.see_node(Node(name), False, simulation.now)
        simulation.show(pod)
        simulation.after(30, lambda: simulation.show(pod._replace(ready=True, symptom=None)))
        simulation.after(5, lambda: join(number + 1))

    simulation.after(0.1, lambda: join(0))
    simulation.run()
    assert (simulation.pacer.done, down) == (True, [1] * 6)
