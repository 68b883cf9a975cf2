"""What others do while a task runs shows in its verdict."""

import threading
import time

import pytest

from support.api_proxy import HANG_UP, Reply
from support.rollout import others
from support.rollout.case import assert_names
from support.rollout.fleet import FEW, failing_on, few
from support.rollout.objects import MISSING_IMAGE, V1, V2, on, settings

BOTH = [settings(), few(), few(name="second")]
BOTH_NEW = [settings(), few(V2), few(V2, name="second")]

pytestmark = pytest.mark.main_path


def while_the_second_rolls(case, act):
    others.once(case.proxy(), lambda call: others.is_pod_deletion(call, "second"), act)


def test_a_pod_of_the_first_daemonset_that_crashes_while_the_second_rolls_is_not_ok(case):
    case.install(*BOTH)
    while_the_second_rolls(case, lambda: others.restart_container(case, case.pods()[FEW[0]], ready=False))
    result = case.fail(BOTH_NEW)
    assert_names(result["msg"].splitlines()[0], "/agent", FEW[0], "crash")
    assert (result["rolled_back"], case.images(), case.images("second")) == (True, on(FEW, V1), on(FEW, V1))


def test_config_that_changes_under_the_first_daemonset_while_the_second_rolls_reaches_its_pods(case):
    case.install(settings(), few(), few(name="second", config=None))
    early = []

    def edit():
        early.extend(case.pods().values())
        case.patch("ConfigMap", "settings", data={"NOTE": "theirs"})

    while_the_second_rolls(case, edit)
    case.roll([settings(), few(V2), few(V2, name="second", config=None)])
    assert (case.images(), set(early) & set(case.pods().values())) == (on(FEW, V2), set())
    assert case.info(name="agent")["daemonsets"][0]["current"] == FEW


def test_a_release_over_the_first_daemonset_while_the_second_rolls_is_not_ok(case):
    case.install(*BOTH)
    while_the_second_rolls(case, lambda: others.edit_container(case, image="upkeep.test/theirs:1"))
    result = case.fail(BOTH_NEW)
    assert_names(result["msg"], "/agent", "kubectl-edit")
    assert (result["rolled_back"], case.image(), case.image("second")) == (False, "upkeep.test/theirs:1", V1)


def test_declared_config_that_someone_overwrites_is_not_ok(case):
    case.install(settings(), few())
    others.once(
        case.proxy(), others.is_pod_deletion, lambda: case.patch("ConfigMap", "settings", data={"MODE": "theirs"})
    )
    result = case.fail([settings("two"), few()])
    assert_names(result["msg"], "someone-else", "settings")
    assert (case.mode(), result["rolled_back"]) == ("theirs", False)


@pytest.mark.parametrize("first", [V2, MISSING_IMAGE], ids=["first works", "first fails"])
def test_an_edit_of_the_second_daemonset_while_the_first_rolls_stays(case, first):
    case.install(*BOTH)
    others.once(case.proxy(), others.is_pod_deletion, lambda: others.add_variable(case, "second"))
    result = case.fail([settings(), few(first), few(MISSING_IMAGE, name="second")])
    assert (others.has_variable(case, "second"), case.image("second"), case.images()) == (True, V1, on(FEW, V1))
    assert_names(
        result["msg"], r"second was changed by someone else \(field manager kubectl-edit\)", "As before.*agent"
    )


def test_an_edit_between_our_read_and_our_write_stays(case):
    case.install(settings(), few())
    others.once(
        case.proxy(), lambda call: call.is_write and "/daemonsets/" in call.path, lambda: others.add_variable(case)
    )
    assert not case.fail(few(MISSING_IMAGE))["rolled_back"]
    assert others.has_variable(case)


def put_strategy_back(case):
    others.edit_daemonset(case, "argocd-controller", updateStrategy={"type": "RollingUpdate"})


def test_a_strategy_that_is_put_back_stops_the_rollout_and_names_the_manager(case):
    case.install(settings(), few())
    case.start(few(V2), batches=[1], soak=600)
    case.wait(lambda: V2 in case.images().values(), "the canary")
    put_strategy_back(case)
    result = case.finish(failed=True)
    assert_names(result["msg"].splitlines()[0], "argocd-controller", "update strategy")
    assert (result["rolled_back"], case.images(), case.strategy()) == (True, on(FEW, V1), "RollingUpdate")
    assert "stays OnDelete" not in result["msg"]


@pytest.mark.parametrize("rollback", [True, False])
def test_a_hold_that_is_always_taken_away_is_never_claimed(case, rollback):
    case.install(settings(), few())
    proxy = case.proxy()
    proxy.after = lambda call: put_strategy_back(case) if call.is_write and "/daemonsets/" in call.path else None
    result = case.fail(few(MISSING_IMAGE), rollback=rollback)
    assert "stays OnDelete" not in result["msg"]
    assert_names(result["msg"], "argocd-controller", "Rolled back" if rollback else "controller goes on")
    assert (case.image(), case.info()["daemonsets"][0]["held"]) == (V1 if rollback else MISSING_IMAGE, False)


def test_pods_that_crash_while_the_run_hears_nothing_fail_the_soak(case):
    """No connection breaks, so only a question to the server shows that the quiet means nothing."""
    case.install(settings(), few())
    proxy, back = case.proxy(), threading.Event()
    case.callback(back.set)
    case.start(few(V2), soak=5)
    case.wait(lambda: "soaking" in case.player.output, "the soak")
    proxy.before = lambda call: None if back.wait(60) else HANG_UP
    proxy.cut_watches()
    others.restart_container(case, case.pods()[FEW[0]])
    time.sleep(6)  # the outage outlasts the soak
    back.set()
    result = case.finish(failed=True)
    assert_names(result["msg"], FEW[0], "soak")
    assert case.images() == on(FEW, V1)


def test_a_state_that_cannot_be_read_is_called_unknown(case):
    case.install(settings(), few())
    proxy = case.proxy()

    def refuse_from_now_on(call):
        if others.is_pod_deletion(call):
            proxy.before = lambda call: Reply(401, "Unauthorized") if "/daemonsets" in call.path else None

    proxy.before = refuse_from_now_on
    result = case.fail(failing_on(few(V2), *FEW))
    assert_names(result["msg"], "unknown")
    assert (result["rolled_back"], "stays OnDelete" in result["msg"]) == (False, False)
