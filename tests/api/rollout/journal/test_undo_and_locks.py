"""Undoing a rollout, and runs that meet each other or an outside edit."""

import time

import pytest

from support.api_proxy import Reply, status_object
from support.rollout.case import ROLLOUT, Case, assert_names
from support.rollout.fleet import FEW, failing_on, few
from support.rollout.objects import DRAINED, MISSING_IMAGE, V1, V2, on, settings, token, with_metadata

OLD = [settings(), token(), few(secret="token")]
NEW = [settings("two"), token("two"), few(V2, secret="token")]


def state_of(case):
    return case.image(), case.images(), case.mode(), case.token(), case.strategy(), case.locks()


def state(image, mode):
    return image, on(FEW, image), mode, mode, "RollingUpdate", []


def killed_after_the_first_batch(case, new_player):
    doomed = new_player()
    doomed.start(ROLLOUT, case.options(NEW, batches=[1], soak=600))
    case.wait(lambda: V2 in case.images().values(), "the first batch")
    doomed.kill()


@pytest.mark.parametrize(
    ("next_run", "outcome"),
    [
        ({"name": "agent", "state": "rolled_back"}, state(V1, "one")),
        ({"name": "agent"}, state(V2, "two")),
        ({"definition": OLD}, state(V1, "one")),
    ],
    ids=["rolled_back", "by name", "old definition"],
)
def test_another_kind_of_run_takes_over_from_a_killed_one(case, new_player, next_run, outcome):
    case.install(*OLD)
    killed_after_the_first_batch(case, new_player)
    assert case.check(**next_run)["changed"]
    case.roll(**next_run)
    assert state_of(case) == outcome


def test_a_live_holder_keeps_the_lock_and_is_named(case, new_player):
    case.install(*OLD)
    holder = new_player()
    holder.start(ROLLOUT, case.options(NEW, batches=[1], soak=600))
    case.wait(lambda: V2 in case.images().values(), "the first batch")
    pods = case.pods()
    result = case.fail([settings("three"), few()], wait_timeout=20)
    assert (case.pods(), case.mode(), case.image(), holder.finished) == (pods, "two", V2, False)
    (lock,) = case.list("ConfigMap", "upkeep.cluster/lock")
    assert any(len(value) > 5 and value in result["msg"] for value in lock["data"].values()), (lock, result)


def test_a_run_that_has_lost_its_lock_writes_no_more(case, new_player):
    """As when a laptop sleeps in the middle of a rollout, and wakes after someone else has taken over."""
    case.install(*OLD)
    direct, proxy, sleeper = dict(case.defaults), case.proxy(), new_player()
    sleeper.start(ROLLOUT, case.options(NEW, batches=[1], soak=5))
    case.wait(lambda: V2 in case.images().values(), "the first batch")
    proxy.before = lambda call: Reply(503, "away")
    proxy.cut_watches()
    case.defaults = direct
    case.roll(OLD)
    with case.unchanged():
        proxy.before = lambda call: None
        assert sleeper.results()["localhost"]["failed"]
    assert state_of(case) == state(V1, "one")


def test_tasks_that_name_daemonsets_in_opposite_orders_do_not_deadlock(case, new_player):
    case.install(settings(), few(), few(name="second"))
    rival = new_player()
    case.start([few(V2), few(V2, name="second")], soak=1)
    rival.start(ROLLOUT, case.options([few(name="second", hostPID=True), few(hostPID=True)], soak=1))
    case.finish()
    assert not rival.results()["localhost"]["failed"]
    assert case.images() == case.images("second") == on(FEW, case.image())


@pytest.mark.main_path
def test_only_the_last_rollout_is_kept_and_undone(either_case):
    case = either_case
    case.roll(OLD)
    case.roll([settings("two"), token("two"), OLD[2]])
    size = len(case.journal())
    case.roll([settings("three", ADDED="1"), token("three"), NEW[2]])
    case.repeat(name="agent")
    assert len(case.journal()) == size
    assert case.check(name="agent", state="rolled_back")["changed"]
    case.roll(name="agent", state="rolled_back")
    assert (state_of(case), case.get("ConfigMap", "settings")["data"]) == (state(V1, "two"), {"MODE": "two"})
    case.repeat(name="agent", state="rolled_back")
    case.repeat(name="agent")


def test_rolled_back_after_a_failure_that_was_left(case):
    case.install(*OLD)
    case.fail([*NEW[:2], failing_on(few(V2, secret="token"), FEW[1])], batches=[1], rollback=False)
    assert case.strategy() == "OnDelete"
    case.roll(name="agent", state="rolled_back")
    assert state_of(case) == state(V1, "one")


@pytest.mark.main_path
def test_a_second_bad_release_goes_back_to_the_last_good_one(case):
    case.install(*OLD)
    case.fail([*NEW[:2], few(MISSING_IMAGE, secret="token")], rollback=False)
    assert case.fail([settings("three"), failing_on(few(V2), *FEW)])["rolled_back"]
    assert state_of(case) == state(V1, "one")


def test_rolled_back_does_not_return_to_a_release_that_failed(case):
    case.install(*OLD)
    case.fail([*NEW[:2], few(MISSING_IMAGE, secret="token")])
    case.repeat(name="agent", state="rolled_back")


def test_rolled_back_leaves_a_later_outside_edit(case):
    case.install(*OLD)
    case.roll(NEW)
    case.patch("ConfigMap", "settings", data={"MODE": "theirs"})
    case.start(name="agent", state="rolled_back")
    result = case.finish(failed=None)
    assert (case.mode(), result["rolled_back"]) == ("theirs", False)
    assert_names(result.get("msg", "") + result.warnings, "settings")


def test_rolled_back_with_no_journal_says_so(case):
    case.install(*OLD)
    with case.unchanged():
        case.start(name="agent", state="rolled_back")
        result = case.finish(failed=None)
    assert_names(result.get("msg", "") + result.warnings, "journal|no rollout|nothing")


def test_a_template_that_someone_changes_meanwhile_is_left_alone(case):
    case.install(*OLD)
    case.start(NEW, batches=[1], soak=600)
    case.wait(lambda: V2 in case.images().values(), "the first batch")
    case.patch("DaemonSet", "agent", spec={"template": few("upkeep.test/theirs:1")["spec"]["template"]})
    result = case.finish(failed=True)
    assert (case.image(), result["rolled_back"]) == ("upkeep.test/theirs:1", False)


def test_a_daemonset_that_is_deleted_meanwhile_fails_the_task_and_stays_deleted(case):
    case.install(*OLD)
    case.start(NEW, batches=[1], soak=600)
    case.wait(lambda: V2 in case.images().values(), "the first batch")
    case.delete("DaemonSet", "agent")
    assert_names(case.finish(failed=True)["msg"], "deleted|removed|gone")
    assert (case.list("DaemonSet"), case.locks()) == ([], [])


def test_config_is_restored_when_the_server_refuses_the_daemonset(either_case):
    case = either_case
    case.install(*OLD)
    refusal = Reply(403, status_object(403, "Forbidden", "admission webhook denied the request"))
    case.proxy().before = lambda call: (
        refusal if call.is_write and "/daemonsets" in call.path and V2.encode() in call.body else None
    )
    pods = case.pods()
    assert_names(case.fail(NEW)["msg"], "webhook denied")
    assert (state_of(case), case.pods()) == (state(V1, "one"), pods)


def test_a_failed_first_install_is_left_for_inspection(case):
    result = case.fail([settings(), few(MISSING_IMAGE)])
    assert (result["changed"], result["rolled_back"], case.mode(), case.image()) == (True, False, "one", MISSING_IMAGE)
    case.roll([settings(), few()])
    assert (case.images(), case.strategy()) == (on(FEW, V1), "RollingUpdate")


def test_a_task_that_spans_namespaces_is_restored_in_both(case):
    other = case.enter_context(Case(case.api, case.player))
    case.install(*OLD)
    other.install(settings(), few())
    elsewhere = [with_metadata(body, namespace=other.namespace) for body in (settings("two"), few(MISSING_IMAGE))]
    assert case.fail([*NEW, *elsewhere])["rolled_back"]
    assert (state_of(case), other.images(), other.mode(), other.locks()) == (state(V1, "one"), on(FEW, V1), "one", [])


def test_a_bad_release_on_a_drained_node_is_taken_back_there_alone(case):
    case.install(settings(), with_metadata(few(strategy="OnDelete"), annotations=DRAINED))
    with case.history() as history:
        result = case.fail(with_metadata(few(MISSING_IMAGE, strategy="OnDelete"), annotations=DRAINED), nodes=[FEW[1]])
    assert (result["rolled_back"], history.touched, case.images()) == (True, [FEW[1]], on(FEW, V1))


def test_a_bad_release_under_surge_stops_no_old_pod(case):
    surge = {"maxSurge": 1, "maxUnavailable": 0}
    case.install(settings(), few(strategy=surge))
    # Of two pods on a node the controller keeps the older. It tells them apart by whole seconds, and then by name.
    installed = int(time.time())
    case.wait(lambda: int(time.time()) > installed, "the next second")
    with case.history() as history:
        assert case.fail([settings("two"), few(MISSING_IMAGE, strategy=surge)])["rolled_back"]
    assert (history.touched, case.images(), len(case.list("Pod"))) == ([], on(FEW, V1), len(FEW))
    assert (case.spec()["updateStrategy"], case.mode()) == ({"type": "RollingUpdate", "rollingUpdate": surge}, "one")


def test_a_bad_release_of_pods_that_were_all_broken_is_not_called_restored(case):
    case.create(settings(), failing_on(few(), *FEW))
    case.wait(lambda: len(case.pods()) == len(FEW), "the pods")
    result = case.fail(few(MISSING_IMAGE))
    assert (case.image(), case.images()) == (V1, {})
    assert not {"restored", "updated"} & set(result.outcomes().values())


def test_a_pod_that_never_goes_away_ends_the_task(case):
    case.install(settings(), few(terminationGracePeriodSeconds=1))
    stuck = case.pods()[FEW[0]].name
    case.patch("Pod", stuck, metadata={"finalizers": ["upkeep.test/stuck"]})
    case.callback(case.patch, "Pod", stuck, metadata={"finalizers": None})
    result = case.fail(few(V2), wait_timeout=10, rollback=False)
    assert_names(result["msg"], FEW[0], stuck, "terminating")


def test_a_throttled_release_of_the_lock_is_tried_again(case):
    refusals = [Reply(429, "Too many requests", (("Retry-After", "1"),))]

    def throttle_the_release(call):
        return refusals.pop() if refusals and call.method == "DELETE" and "/configmaps/" in call.path else None

    case.proxy().before = throttle_the_release
    case.roll(OLD)
    assert (refusals, case.locks()) == ([], [])
