"""Rollouts that go well, on real kubelets."""

import pytest

from support.rollout.case import assert_names
from support.rollout.objects import (
    FIRST,
    NODES,
    SECOND,
    V1,
    V2,
    WORKERS,
    agent,
    everywhere,
    on,
    only_on,
    settings,
    with_selector,
)

HOST_PORTS = {"OnDelete": 18481, None: 18482}


def test_install_update_and_remove(case):
    installed = case.roll([agent(), settings()])
    assert installed["changed"]
    assert case.images() == on(WORKERS, V1)
    assert case.repeat([agent(), settings()]).outcomes() == on(WORKERS, "unchanged")

    with case.history() as history:
        updated = case.roll([agent(V2), settings("two")])
    assert (case.images(), case.modes()) == (on(WORKERS, V2), on(WORKERS, "two"))
    assert (history.fewest_ready, history.new_pods) == (1, on(WORKERS, 1))
    assert updated.outcomes() == on(WORKERS, "updated")
    assert all(row["seconds"] >= 0 for row in updated.rows().values())
    assert_names(str(updated["daemonsets"][0]["reasons"]), V2, "settings")
    assert (case.strategy(), case.locks(), updated["rolled_back"]) == ("RollingUpdate", [], False)

    assert case.roll([agent(V2), settings("two")], state="absent")["changed"]
    assert (case.all_pods(), case.list("DaemonSet"), case.journal(), case.locks()) == ([], [], [], [])
    assert case.get("ConfigMap", "settings") is None


def test_on_delete_pods_are_replaced_one_at_a_time(case):
    case.install(settings(), everywhere(strategy="OnDelete"))
    with case.history() as history:
        case.roll([settings(), everywhere(V2, strategy="OnDelete")])
    assert case.images() == on(NODES, V2)
    assert (history.fewest_ready, history.new_pods, case.strategy()) == (2, on(NODES, 1), "OnDelete")


def test_an_edit_outside_the_playbook_reaches_the_pods_and_info_tells_before(case):
    case.roll([settings(), agent()])
    case.patch("ConfigMap", "settings", data={"MODE": "edited"})
    (stale,) = case.info()["daemonsets"]
    assert {row["node"]: row["state"] for row in stale["nodes"]} == on(WORKERS, "stale")

    assert case.roll(name="agent")["changed"]
    assert case.modes() == on(WORKERS, "edited")
    (current,) = case.info()["daemonsets"]
    assert (current["current"], current["nodes"], current["config_verified"]) == (list(WORKERS), [], True)


def test_surge_keeps_every_node_served(case):
    surge = {"maxSurge": 1, "maxUnavailable": 0}
    case.install(settings(), agent(strategy=surge))
    with case.history() as history:
        case.roll([settings(), agent(V2, strategy=surge)])
    assert (case.images(), history.fewest_ready) == (on(WORKERS, V2), 2)
    assert case.spec()["updateStrategy"]["rollingUpdate"] == surge


def test_recreate_waits_until_the_old_pods_are_gone(case):
    slow = {"env": [{"name": "LINGER", "value": "2"}]}
    case.install(settings(), agent(container=slow, terminationGracePeriodSeconds=10))
    with case.history() as history:
        case.roll([settings(), with_selector(agent(V2), role="new")], strategy="recreate")
    assert case.images() == on(WORKERS, V2)
    assert all(len({pod.image for pod in state}) <= 1 for state in history.states)


@pytest.mark.parametrize("strategy", ["OnDelete", None], ids=["OnDelete", "RollingUpdate"])
def test_a_slow_stop_within_the_grace_period_is_no_timeout(case, strategy):
    slow = {"env": [{"name": "LINGER", "value": "35"}]}
    case.install(settings(), only_on(FIRST, strategy=strategy, container=slow, terminationGracePeriodSeconds=60))
    case.roll([settings(), only_on(FIRST, V2, strategy=strategy)], wait_timeout=30)
    assert case.images() == {FIRST: V2}


@pytest.mark.parametrize("strategy", ["OnDelete", None], ids=["OnDelete", "RollingUpdate"])
def test_a_new_selector_is_adopted_without_a_gap_or_a_double(case, strategy):
    port = {"ports": [{"containerPort": HOST_PORTS[strategy], "hostPort": HOST_PORTS[strategy]}]}
    case.install(settings(), everywhere(strategy=strategy, container=port))
    renamed = [settings(), with_selector(everywhere(V2, strategy=strategy, container=port), role="agent")]
    with case.history() as history:
        case.roll(renamed, on_selector_change="adopt")
    assert case.images() == on(NODES, V2)
    assert (history.fewest_ready, history.most_on_a_node, history.new_pods) == (2, 1, on(NODES, 1))
    assert case.spec()["selector"] == {"matchLabels": {"role": "agent"}}
    assert case.strategy() == (strategy or "RollingUpdate")
    case.repeat(renamed, on_selector_change="adopt")


def test_a_pod_that_was_broken_before_goes_first_and_uses_up_the_limit(case):
    case.create(settings(f"crash on {SECOND}"), everywhere(strategy="OnDelete"))
    case.wait(
        lambda: len(case.images()) == 2 and SECOND not in case.images() and case.pods()[SECOND].restarts, "a crash"
    )
    (broken,) = case.info()["daemonsets"][0]["nodes"]
    assert (broken["node"], broken["state"], broken["pod"]) == (SECOND, "unhealthy", case.pods()[SECOND].name)
    assert_names(broken["reason"], r"crash|exit\D*3")

    with case.history() as history:
        case.roll([settings("mended"), everywhere(strategy="OnDelete")])
    assert case.modes() == on(NODES, "mended")
    assert (history.touched[0], history.fewest_ready) == (SECOND, 2)


def test_prepull_needs_no_shell_in_the_image_and_leaves_nothing(case):
    """kube-proxy's image holds no shell. It is the image of an init container, so that the pod still runs."""
    proxy = case.api.get("DaemonSet", "kube-proxy", "kube-system")["spec"]["template"]["spec"]["containers"][0]
    init = [{"name": "bare", "image": proxy["image"], "command": [proxy["command"][0], "--version"]}]
    case.install(settings(), agent())
    case.roll([settings(), agent(V2, initContainers=init)], prepull=True)
    assert case.images() == on(WORKERS, V2)
    assert case.names("DaemonSet") == ["agent"]
    case.wait(lambda: len(case.list("Pod")) == 2, "the helper pods to go")


def test_rolled_back_returns_to_the_state_before_the_last_rollout(case):
    case.install(settings(), agent())
    case.roll([settings("two"), agent(V2)])
    assert case.roll(name="agent", state="rolled_back")["changed"]
    assert (case.image(), case.mode()) == (V1, "one")
    assert (case.images(), case.modes()) == (on(WORKERS, V1), on(WORKERS, "one"))
    case.repeat(name="agent", state="rolled_back")
    restored = case.pods()
    case.roll([settings(), agent()])  # a first contact again, which takes a baseline
    assert case.pods() == restored


def test_progress_keeps_coming_while_nothing_changes_and_min_ready_is_no_timeout(case):
    case.install(settings(), only_on(FIRST))
    patient = only_on(FIRST, V2)
    patient["spec"]["minReadySeconds"] = 40
    result = case.roll([settings(), patient], wait_timeout=30)
    assert case.images() == {FIRST: V2}
    lines = [line for line in result.output.splitlines() if line.startswith(f"{case.namespace}/agent:")]
    waiting = [line for line in lines if FIRST in line]
    assert len(waiting) >= 2, result.output
    assert len(lines) < 20
