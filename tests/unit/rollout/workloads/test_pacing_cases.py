"""Single situations, on a simulated clock."""

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._kube.objects import Ref
from ansible_collections.upkeep.cluster.plugins.module_utils._pods.pod import Event, Node, Pod, Taint
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.options import ALL, Amount, Pace
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.output import messages
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.output.result import Outcome
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.verdict import rows
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset import batches
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset.node_progress import Goal
from support.simulated_rollout import Host, Simulation, old_pod


def hosts(count, **traits):
    return [Host(f"n{number}", **traits) for number in range(count)]


def outcomes(simulation):
    return {row["node"]: row["outcome"] for row in rows.rows(simulation.states)}


@pytest.mark.parametrize(
    ("sizes", "count", "expected"),
    [
        ([ALL], 5, [5]),
        ([Amount(1), Amount(10, True), ALL], 25, [1, 2, 22]),
        ([Amount(2)], 5, [2, 2, 1]),
        ([Amount(1, True)], 3, [1, 1, 1]),
        ([Amount(9)], 0, []),
    ],
)
def test_batch_sizes_follow_serial(sizes, count, expected):
    assert [len(batch) for batch in batches.split([], map(str, range(count)), sizes, {})] == expected


def test_a_late_crash_stays_in_the_first_batch_if_the_soak_sees_it():
    simulation = Simulation(hosts(4, new="flaps"), Pace(batches=(Amount(1), ALL), soak=10)).run()
    assert simulation.deleted == ["n0"]
    assert messages.failure_cause(simulation.pacer) == (
        'on n0, pod new-n0 did not last through the soak: it crashed (container "agent", exit 1, 1 crash)'
    )


def test_grace_min_ready_and_soak_do_not_count_against_the_timeout():
    goal = Goal("uid", "new", min_ready=40)
    simulation = Simulation(hosts(2, stops_in=100), Pace(soak=50, wait_timeout=5), goal=goal).run()
    assert (simulation.pacer.done, simulation.elapsed) == (True, 2 * (100 + 2 + 40) + 50)


def test_a_pod_that_never_gets_ready_fails_at_the_timeout_with_its_probe():
    simulation = Simulation(hosts(2, new="hangs"), Pace(wait_timeout=30))
    probe = Event("new-n0", "Unhealthy", "Readiness probe failed: 503")
    simulation.after(5, lambda: simulation.states.hear(probe, simulation.now))
    assert simulation.run().elapsed == 1 + 30
    assert "pod new-n0 is not ready (Unhealthy: Readiness probe failed: 503)" in messages.failure_cause(
        simulation.pacer
    )


def test_a_node_that_dies_is_a_failure_only_after_it_was_touched():
    def run(dying):
        simulation = Simulation(hosts(3))
        simulation.after(2, lambda: simulation.states.see_node(Node(dying, ready=False), False, simulation.now))
        return outcomes(simulation.run())

    assert run("n0") == {"n0": "failed", "n1": "stale", "n2": "stale"}
    assert run("n1") == {"n0": "updated", "n1": "skipped", "n2": "updated"}


def test_a_node_that_comes_back_is_visited_too():
    simulation = Simulation([Host("n0", old="dead"), Host("n1")])
    simulation.after(1, lambda: simulation.states.see_node(Node("n0"), False, simulation.now))
    assert outcomes(simulation.run()) == {"n0": "updated", "n1": "updated"}


def test_a_node_that_leaves_frees_its_share_of_the_limit():
    simulation = Simulation([Host("n0", new="hangs"), Host("n1")])
    simulation.after(5, lambda: simulation.states.see_node(Node("n0"), True, simulation.now))
    assert outcomes(simulation.run()) == {"n1": "updated"}


def test_nodes_that_keep_joining_do_not_put_off_the_end():
    simulation = Simulation(hosts(2), limit=ALL)

    def join(number):
        pod = Pod(f"p{number}", f"p{number}", f"late{number}", "new", ready=False)
        simulation.states.see_node(Node(pod.node), False, simulation.now)
        simulation.show(pod)
        simulation.after(3, lambda: simulation.show(pod._replace(ready=True)))
        simulation.after(1, lambda: join(number + 1))

    simulation.after(0.5, lambda: join(0))
    assert simulation.run().pacer.done
    assert simulation.elapsed == 3 + 2


def test_a_pod_with_no_successor_is_never_deleted():
    simulation = Simulation(hosts(2))
    simulation.states.see_node(Node("n1", taints=(Taint("retired", "", "NoSchedule"),)), False, simulation.now)
    assert (simulation.run().deleted, outcomes(simulation)) == (["n0"], {"n0": "updated", "n1": "stale"})


def test_a_pod_that_breaks_meanwhile_does_not_block_the_limit():
    simulation = Simulation(hosts(3))
    simulation.after(1, lambda: simulation.show(old_pod(simulation.hosts[2])._replace(ready=False)))
    assert (simulation.run().deleted, simulation.pacer.done) == (["n0", "n2", "n1"], True)


def test_only_the_chosen_nodes_are_visited():
    simulation = Simulation(hosts(3), goal=Goal("uid", "new", nodes=frozenset({"n1"}))).run()
    assert outcomes(simulation) == {"n0": "stale", "n1": "updated", "n2": "stale"}


def test_a_refused_pod_fails_long_before_the_timeout():
    simulation = Simulation(hosts(2))
    simulation.pacer.step(simulation.now)
    simulation.show(old_pod(simulation.hosts[0]), gone=True)
    simulation.states.hear(Event("uid", "FailedCreate", "exceeded quota: tight"), simulation.now)
    assert simulation.run().elapsed == 12
    assert messages.failure_cause(simulation.pacer) == "node n0 has no pod (FailedCreate: exceeded quota: tight)"


def test_progress_and_warnings_stay_short_for_a_large_fleet():
    simulation = Simulation(hosts(1500, old="dead") + [Host(f"w{number}") for number in range(1500)], limit=ALL)
    simulation.pacer.step(simulation.now)
    ref = Ref("apps/v1", "DaemonSet", "agent", "logging")
    assert "".join(messages.progress_line(ref, simulation.pacer, simulation.now + 12)) == (
        "logging/agent: batch 1/1, 0/1500 nodes, waiting for w0 (Terminating, 12 s)"
    )
    (warning,) = messages.warnings(Outcome(ref, [], rows.rows(simulation.states)), drain_only=False)
    assert "and 2990 more" in warning
    assert len(warning) < 300
