"""Waits that depend on neither the controller's clock nor the cluster's size."""

import itertools
import threading
import time

import pytest

from support.rollout.direct import Direct
from support.rollout.fleet import FEW, few, simulated_node
from support.rollout.objects import V2, agent, on, settings


def slow(daemonset):
    daemonset["spec"]["minReadySeconds"] = 2
    return daemonset


@pytest.mark.parametrize("hours", [-1, 1])
def test_a_controller_whose_clock_is_wrong_waits_for_min_ready_seconds_and_no_longer(case, monkeypatch, hours):
    case.install(settings(), slow(few()))
    true_time = time.time
    monkeypatch.setattr(time, "time", lambda: true_time() + hours * 3600)
    Direct(case).roll(slow(few(V2)), max_unavailable="100%", wait_timeout=20)
    case.wait(lambda: case.get("DaemonSet", "agent")["status"].get("numberAvailable") == len(FEW), "the status")
    assert case.images() == on(FEW, V2)
    assert not Direct(case).roll(slow(few(V2)), wait_timeout=20)["changed"]


def test_a_rollout_finishes_within_its_limit_while_nodes_keep_joining(case):
    pool, numbers, stopped = {"upkeep.test/pool": case.namespace}, itertools.count(), threading.Event()

    def join():
        name = case.api.create(simulated_node(f"{case.namespace}-{next(numbers):03}", pool))["metadata"]["name"]
        case.callback(case.api.delete, "Node", name)
        return name

    def autoscale():
        while not stopped.wait(1):
            join()

    first = [join() for _ in range(3)]
    case.install(settings(), slow(agent(nodeSelector=pool)))
    autoscaler = threading.Thread(target=autoscale)
    autoscaler.start()
    try:
        with case.history() as history:
            result = Direct(case).roll(slow(agent(V2, nodeSelector=pool)), wait_timeout=10)
            stopped.set()
    finally:
        stopped.set()
        autoscaler.join()
    assert next(numbers) > 6
    assert set(case.images().values()) == {V2}
    assert min(sum(pod.ready and pod.node in first for pod in state) for state in history.states) == 2
    assert {row["outcome"] for row in result["daemonsets"][0]["nodes"] if row["node"] in first} == {"updated"}
