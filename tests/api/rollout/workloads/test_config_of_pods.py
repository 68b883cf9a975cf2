"""Which pods have which config, when containers restart and other tools roll pods too."""

import pytest

from support.rollout import others
from support.rollout.case import ROLLOUT
from support.rollout.fleet import FEW, few
from support.rollout.objects import MISSING_IMAGE, V1, V2, on, settings


def replaced_by(case, act, name="agent"):
    before = case.pods(name)
    act()
    return sorted(node for node, pod in case.pods(name).items() if pod.uid != before[node].uid)


def stale_nodes(case):
    return [row["node"] for row in case.info(name="agent")["daemonsets"][0]["nodes"] if row["state"] == "stale"]


@pytest.mark.parametrize("name", ["agent", "second"], ids=["the failed DaemonSet", "one that was not reached"])
def test_a_rollback_replaces_an_old_pod_that_restarted_under_the_new_config(case, name):
    case.install(settings(), few(), few(name="second"))
    others.once(case.proxy(), others.is_pod_deletion, lambda: others.restart_container(case, case.pods(name)[FEW[2]]))
    release = [settings("two"), few(MISSING_IMAGE), few(name="second")]
    replaced = replaced_by(case, lambda: case.fail(release, batches=[1]), name)
    assert (replaced, case.mode()) == ([FEW[0], FEW[2]] if name == "agent" else [FEW[2]], "one")
    assert case.images(name) == on(FEW, V1)


def test_so_does_a_later_run_that_undoes_the_failure(case):
    case.install(settings(), few())
    case.fail([settings("two"), few(MISSING_IMAGE)], batches=[1], rollback=False)
    others.restart_container(case, case.pods()[FEW[2]])
    assert replaced_by(case, lambda: case.roll(name="agent", state="rolled_back")) == [FEW[0], FEW[2]]


def test_a_task_that_puts_edited_config_back_replaces_only_the_pods_that_read_the_edit(case):
    release = [settings(), few()]
    case.roll(release)
    case.patch("ConfigMap", "settings", data={"MODE": "theirs"})
    others.restart_container(case, case.pods()[FEW[1]])
    assert case.check(release).outcomes() == on(FEW, "unchanged") | {FEW[1]: "updated"}
    assert replaced_by(case, lambda: case.roll(release)) == [FEW[1]]
    case.repeat(release)


def test_so_it_does_if_a_pod_reads_the_edit_just_before_it_goes(case):
    release = [settings(), few()]
    case.roll(release)
    case.patch("ConfigMap", "settings", data={"MODE": "theirs"})
    others.once(
        case.proxy(),
        lambda call: call.is_write and call.path.endswith("/configmaps/settings"),
        lambda: others.restart_container(case, case.pods()[FEW[1]]),
    )
    assert replaced_by(case, lambda: case.roll(release)) == [FEW[1]]


def test_a_rollback_that_goes_on_after_a_kill_keeps_the_pods_that_are_back(case, new_player):
    case.roll([settings(), few()])
    case.roll([settings("two"), few(V2)])
    doomed = new_player()
    doomed.start(ROLLOUT, case.options(name="agent", state="rolled_back", batches=[1], soak=600))
    case.wait(lambda: "soaking" in doomed.output, "the first batch")
    doomed.kill()
    case.delete("ConfigMap", "upkeep-lock-agent")
    assert replaced_by(case, lambda: case.roll(name="agent", state="rolled_back")) == FEW[1:]
    assert (case.images(), case.mode()) == (on(FEW, V1), "one")


@pytest.mark.parametrize(("name", "warns"), [("settings", True), ("settings-2", False)])
def test_only_config_that_keeps_its_name_is_said_to_change_in_place(case, name, warns):
    case.roll([settings(), few()])
    result = case.check([settings("two", name=name), few(config=name)], batches=[1])
    assert ("changed in place" in " ".join(result.output.split())) == warns


ROLLS = {"rollout restart": others.rollout_restart, "helm": lambda case: others.edit_container(case, image=V2)}


@pytest.fixture(params=ROLLS)
def rolled_by_others(case, request):
    case.roll([settings(), few()])
    case.patch("ConfigMap", "settings", data={"MODE": "theirs"})
    others.rolled_by_controller(case, lambda: ROLLS[request.param](case))


@pytest.mark.usefixtures("rolled_by_others")
def test_pods_that_another_tool_rolled_onto_changed_config_are_current(case):
    assert stale_nodes(case) == []
    assert replaced_by(case, lambda: case.roll(name="agent")) == []
    case.patch("ConfigMap", "settings", metadata={"labels": {"team": "logging"}})
    case.repeat(name="agent")


@pytest.mark.usefixtures("rolled_by_others")
def test_they_are_a_state_to_go_back_to(case):
    image = case.image()
    assert case.fail(few(MISSING_IMAGE))["rolled_back"]
    assert case.images() == on(FEW, image)


@pytest.mark.usefixtures("rolled_by_others")
def test_they_roll_when_the_task_puts_its_own_config_back(case):
    assert replaced_by(case, lambda: case.roll([settings(), few(case.image())])) == FEW


def test_a_restart_before_the_change_of_config_does_not_count(case):
    case.roll([settings(A="1"), few()])
    others.rolled_by_controller(case, lambda: others.rollout_restart(case))
    case.patch("ConfigMap", "settings", data={"A": None})
    assert stale_nodes(case) == FEW
    assert replaced_by(case, lambda: case.roll(name="agent")) == FEW


def test_pods_that_an_undo_by_hand_makes_current_again_still_lack_the_config(case, new_player):
    case.roll([settings(), few()])
    doomed = new_player()
    doomed.start(ROLLOUT, case.options([settings("two"), few()], batches=[1], soak=600))
    case.wait(lambda: "soaking" in doomed.output, "the canary")
    doomed.kill()
    case.delete("ConfigMap", "upkeep-lock-agent")
    others.edit_daemonset(case, "kubectl", template={"metadata": {"annotations": None}})
    assert stale_nodes(case) == FEW
    assert replaced_by(case, lambda: case.roll(name="agent")) == FEW
