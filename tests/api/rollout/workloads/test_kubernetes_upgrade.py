"""Kubernetes 1.34 writes a template's JSON differently, so its controller gives every DaemonSet a second revision."""

import contextlib

import pytest

from support import paths
from support.rollout.case import Case
from support.rollout.fleet import FEW, failing_on, few, simulated_fleet, upgrade_fleet
from support.rollout.objects import V1, V2, on, settings
from support.rollout.player import Player


def untouched(case):
    case.roll([settings(), few()])


def released_twice(case):
    case.roll([settings(), few()])
    case.roll([settings(), few(V2)])


def left_failed(case):
    case.roll([settings(), few()])
    case.fail([settings(), failing_on(few(V2), *FEW)], batches=[1, "100%"], rollback=False)


def config_edited(case):
    released_twice(case)
    case.patch("ConfigMap", "settings", data={"MODE": "edited"})


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """Each is set up on the old version, and handed out on the new one."""
    setups = {"idle": untouched, "bad": untouched, "back": released_twice, "left": left_failed, "edited": config_edited}
    with simulated_fleet(tmp_path_factory.mktemp("fleet"), paths.OLD) as (plane, api), contextlib.ExitStack() as stack:
        player = Player(tmp_path_factory.mktemp("player"))
        stack.callback(player.kill)
        made = {name: stack.enter_context(Case(api, player, soak=0, wait_timeout=60)) for name in setups}
        for name, setup in setups.items():
            setup(made[name])
        revisions = len(api.list("ControllerRevision", None))
        upgrade_fleet(plane, api, paths.NEW)
        made["idle"].wait(lambda: len(api.list("ControllerRevision", None)) == revisions + len(made), "new revisions")
        yield made


def uids(case):
    return {node: pod.uid for node, pod in case.pods().items()}


def assert_controller_is_content(case):
    def counted():
        daemonset = case.get("DaemonSet", "agent")
        return daemonset["status"]["observedGeneration"] == daemonset["metadata"]["generation"] and daemonset["status"]

    assert case.wait(counted, "the controller")["updatedNumberScheduled"] == len(FEW)


def test_pods_from_before_are_current(cases):
    case = cases["idle"]
    assert case.info()["daemonsets"][0]["current"] == FEW
    case.repeat([settings(), few()])


def test_a_rollback_leaves_them_running_and_so_does_the_controller(cases):
    case = cases["bad"]
    before = uids(case)
    result = case.fail([settings(), failing_on(few(V2), *FEW)], batches=[1, "100%"])
    assert_controller_is_content(case)
    assert (result["rolled_back"], case.strategy(), case.images()) == (True, "RollingUpdate", on(FEW, V1))
    assert [node for node in FEW if uids(case)[node] != before[node]] == FEW[:1]


def test_a_rollout_from_before_can_be_rolled_back(cases):
    case = cases["back"]
    case.roll(name="agent", state="rolled_back")
    assert case.images() == on(FEW, V1)
    case.repeat(name="agent", state="rolled_back")


def test_undoing_a_failure_from_before_replaces_only_its_canary(cases):
    case = cases["left"]
    before = uids(case)
    case.roll(name="agent", state="rolled_back")
    assert_controller_is_content(case)
    assert (case.images(), case.strategy()) == (on(FEW, V1), "RollingUpdate")
    assert [node for node in FEW if uids(case)[node] != before[node]] == FEW[:1]


def test_the_second_revision_does_not_pass_for_a_roll_onto_edited_config(cases):
    case = cases["edited"]
    before = uids(case)
    assert case.info()["daemonsets"][0]["current"] == []
    case.roll(name="agent")
    assert not set(uids(case).values()) & set(before.values())
