"""A rollback goes back only to a state that was seen healthy, and `rolled_back` undoes only what runs."""

import base64
import json

import pytest

from support.rollout import others
from support.rollout.case import assert_names
from support.rollout.fleet import FEW, failing_on, few
from support.rollout.objects import MISSING_IMAGE, V1, V2, encoded, on, settings

THEIRS = "upkeep.test/theirs:1"
EDITS = {
    "restart": others.rollout_restart,
    "image": lambda case: others.edit_container(case, image=MISSING_IMAGE + "0"),
    "variable": others.add_variable,
}

pytestmark = pytest.mark.main_path


@pytest.mark.parametrize("edit", EDITS)
def test_a_bad_canary_that_someone_edits_is_no_old_state(case, edit):
    case.install(settings(), few())
    case.fail(few(MISSING_IMAGE), batches=[1], rollback=False)
    healthy = {pod for pod in case.pods().values() if pod.ready}
    EDITS[edit](case)
    result = case.fail(few(MISSING_IMAGE), batches=[1])
    assert len(healthy) == 2
    assert healthy <= set(case.pods().values())
    if edit == "variable":  # the task leaves it in place, and going back would erase it
        assert (result["rolled_back"], others.has_variable(case), case.strategy()) == (False, True, "OnDelete")
    else:
        assert (result["rolled_back"], case.images(), case.strategy()) == (True, on(FEW, V1), "RollingUpdate")


def test_a_bad_template_that_someone_else_staged_is_no_old_state(case):
    case.install(settings(), few(strategy="OnDelete"))
    others.edit_container(case, image=MISSING_IMAGE)
    with case.history() as history:
        result = case.fail(failing_on(few(V2, strategy="OnDelete"), *FEW), batches=[1])
    assert (result["rolled_back"], len(history.touched), case.images()) == (True, 1, on(FEW, V1))


def test_a_release_that_someone_made_over_a_failure_and_that_works_is_the_old_state(case):
    case.install(settings(), few())
    case.fail(few(MISSING_IMAGE), rollback=False)
    others.edit_container(case, image=THEIRS)
    others.edit_daemonset(case, "kubectl-edit", updateStrategy={"type": "RollingUpdate"})
    case.wait(lambda: case.images() == on(FEW, THEIRS), "their release")
    assert case.fail(few(MISSING_IMAGE))["rolled_back"]
    assert case.images() == on(FEW, THEIRS)


def undo(case):
    return case.refuse(name="agent", state="rolled_back")


@pytest.mark.parametrize("image", [THEIRS, V1], ids=["another image", "the old image"])
def test_rolled_back_leaves_a_later_release_of_someone_else(case, image):
    case.install(settings(), few())
    case.roll([settings("two"), few(V2)])
    others.rolled_by_controller(case, lambda: others.edit_container(case, image=image))
    assert_names(undo(case), "not what runs", "kubectl-edit")


def test_rolled_back_leaves_a_later_release_of_config_alone(case):
    case.install(settings(), settings(name="next"), few())
    case.roll(few(V2, config="next"))
    case.patch("ConfigMap", "next", data={"MODE": "theirs"})
    assert_names(undo(case), "not what runs", "next")


def test_rolled_back_says_so_if_the_release_that_runs_came_after_an_undone_one(case):
    case.install(settings(), few())
    case.fail(few(MISSING_IMAGE))
    others.rolled_by_controller(case, lambda: others.edit_container(case, image=THEIRS))
    assert_names(undo(case), "undone already", "kubectl-edit")


def test_the_last_rollout_is_not_found_by_the_clock(case):
    case.install(settings(), few(), few(name="second"))
    case.roll([few(V2), few(V2, name="second")])
    head = json.loads(base64.b64decode(case.get("Secret", "upkeep-journal-second")["data"]["head"]))
    ahead = json.dumps(head | {"started": "2099-01-01T00:00:00.000Z"})
    case.patch("Secret", "upkeep-journal-second", data={"head": encoded(ahead)})
    last = [few(THEIRS), few(V2, name="second")]
    case.roll(last)
    case.roll(last, state="rolled_back")
    assert (case.images(), case.images("second")) == (on(FEW, V2), on(FEW, V2))


def test_rollouts_that_disagree_on_shared_config_are_not_undone_together(case):
    case.install(settings(), few(), few(name="second"))
    case.roll([settings("two"), few()])
    case.roll([settings("three"), few(name="second")])
    assert_names(case.refuse([few(), few(name="second")], state="rolled_back"), "separate rollouts", "settings")
