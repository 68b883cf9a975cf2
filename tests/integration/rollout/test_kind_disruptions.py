"""Nodes that die, join, leave or are tainted, and an API server that restarts. Each test restores the cluster."""

import contextlib
import subprocess
from http.client import HTTPException

import pytest

from support.rollout.api import Refused
from support.rollout.case import Case, assert_names
from support.rollout.objects import (
    CONTROL_PLANE,
    FIRST,
    NODES,
    SECOND,
    V1,
    V2,
    WORKERS,
    agent,
    everywhere,
    on,
    settings,
)

pytestmark = pytest.mark.disruptive


def on_node(node, *command):
    return subprocess.run(["docker", "exec", node, *command], check=True, capture_output=True, text=True).stdout


def is_ready(api, name):
    node = api.get("Node", name) or {"status": {"conditions": []}, "spec": {}}
    conditions = {condition["type"]: condition["status"] for condition in node["status"]["conditions"]}
    tainted = any(taint["key"].startswith("node.kubernetes.io/") for taint in node["spec"].get("taints", ()))
    return conditions.get("Ready") == "True" and not tainted


@contextlib.contextmanager
def kubelet_stopped(case, node):
    on_node(node, "systemctl", "stop", "kubelet")
    try:
        yield
    finally:
        on_node(node, "systemctl", "start", "kubelet")
        case.wait(lambda: is_ready(case.api, node), f"{node} to return")


def test_a_node_that_dies_with_the_new_pod_fails_and_one_dead_before_is_skipped(case):
    """One test, because the cluster takes half a minute to notice a death."""
    kinds = {"rolling": {"maxUnavailable": 1}, "on-delete": "OnDelete"}
    bystanders = case.enter_context(Case(case.api, case.player))
    bystanders.install(settings(), *(everywhere(name=name, strategy=strategy) for name, strategy in kinds.items()))
    case.install(settings(), agent())

    case.start([settings(), agent(V2, strategy={"maxUnavailable": 2})], soak=120)
    case.wait(lambda: case.images() == on(WORKERS, V2), "the new pods")
    with kubelet_stopped(case, SECOND):
        died = case.finish(failed=True)
        assert died.outcomes()[SECOND] == "failed"
        assert_names(died["msg"].splitlines()[0], SECOND)
        assert (case.image(), case.images()[FIRST]) == (V1, V1)

        case.wait(lambda: not is_ready(case.api, SECOND), "the node to count as dead")
        for name, strategy in kinds.items():
            with bystanders.history(name) as history:
                result = bystanders.roll([settings(), everywhere(V2, name=name, strategy=strategy)], soak=0)
            alive = (CONTROL_PLANE, FIRST)
            assert on(alive, V2).items() <= bystanders.images(name).items()
            assert all(any(pod.ready and pod.node in alive for pod in state) for state in history.states)
            assert result.outcomes(name) == {**on(alive, "updated"), SECOND: "skipped"}
            assert SECOND in result.warnings
            assert bystanders.strategy(name) == ("OnDelete" if strategy == "OnDelete" else "RollingUpdate")
            (row,) = bystanders.info(name=name)["daemonsets"][0]["nodes"]
            assert (row["node"], row["state"]) == (SECOND, "unreachable")

    bystanders.roll(name="on-delete", soak=0)
    assert bystanders.images("on-delete") == on(NODES, V2)


def test_a_node_that_leaves_and_joins_again_causes_no_hang(case):
    """The kubelet registers its node anew when it starts."""
    case.install(settings(), everywhere())
    known = case.get("Node", SECOND)["metadata"]  # kubeadm keeps the node's runtime socket in an annotation
    case.callback(case.patch, "Node", SECOND, metadata={name: known[name] for name in ("labels", "annotations")})
    case.start([settings(), everywhere(V2)], batches=[1], soak=8, wait_timeout=200)
    case.wait(lambda: V2 in case.images().values(), "the first batch")
    assert case.images()[SECOND] == V1
    with kubelet_stopped(case, SECOND):
        case.delete("Node", SECOND)
        case.finish()
        assert on((CONTROL_PLANE, FIRST), V2).items() <= case.images().items()

        case.start([settings(), everywhere(V2, name="late")], soak=15, wait_timeout=200)
        case.wait(lambda: len(case.images("late")) == 2, "pods on the nodes that are left")
    case.finish()
    assert case.images("late") == on(NODES, V2)


@pytest.mark.parametrize("strategy", ["OnDelete", None], ids=["OnDelete", "RollingUpdate"])
def test_a_healthy_pod_stays_where_no_successor_would_be_made(case, strategy):
    case.install(settings(), agent(strategy=strategy))
    kept = case.pods()[SECOND]
    case.callback(case.patch, "Node", SECOND, spec={"taints": None})
    case.patch("Node", SECOND, spec={"taints": [{"key": "upkeep.test/closed", "effect": "NoSchedule"}]})
    result = case.roll([settings(), agent(V2, strategy=strategy)], soak=0)
    assert (case.pods()[SECOND], case.images()[FIRST]) == (kept, V2)
    assert result.outcomes()[SECOND] in ("stale", "skipped")
    assert SECOND in result.warnings


def test_the_rollout_outlives_a_restart_of_the_api_server(case):
    def server():
        return on_node(CONTROL_PLANE, "pidof", "kube-apiserver").strip()

    def answers():
        with contextlib.suppress(OSError, HTTPException, Refused):
            return case.api.text("GET", "/readyz")

    case.install(settings(), agent())
    case.start([settings("two"), agent(V2)], batches=[1], soak=5)
    case.wait(lambda: V2 in case.images().values(), "the first batch")
    first = server()
    on_node(CONTROL_PLANE, "sh", "-c", f"kill -KILL {first}")
    case.callback(case.wait, answers, "the API server")
    case.finish()
    assert server() != first
    assert (case.images(), case.modes()) == (on(WORKERS, V2), on(WORKERS, "two"))
    assert (case.strategy(), case.locks()) == ("RollingUpdate", [])
