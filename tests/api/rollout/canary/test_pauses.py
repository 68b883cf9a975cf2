"""`pause_after`, promotion, and calling a canary off."""

import pytest

from support.rollout.canaries import copied_modes, modes, replace_pod
from support.rollout.case import assert_names
from support.rollout.direct import Direct
from support.rollout.fleet import FEW, FLEET, few
from support.rollout.objects import V1, V2, agent, on, settings, with_selector
from support.rollout.others import restart_container
from support.rollout.releases import daemonset, deployment, hook, job, running, service, uids

CANARY = {"batches": [1, "100%"]}
PAUSE = {**CANARY, "pause_after": 1}
FIRST = FEW[0]
V3 = "upkeep.test/busybox:3"


def old():
    return settings(), daemonset(container={"workingDir": "/dropped"})


def new():
    return settings("two"), daemonset(V2)


def with_canary(value, others):
    return on(FEW, others) | {FIRST: value}


@pytest.fixture
def paused(case, isolating):
    isolating.roll(*old())
    assert isolating.roll(*new(), **PAUSE)["paused"]
    return isolating


@pytest.mark.main_path
def test_a_canary_outlasts_a_deleted_pod_and_is_promoted_with_its_pod_kept(case, paused):
    canary = case.pods()[FIRST].uid
    replace_pod(case, FEW[1])
    assert (case.images(), modes(case)) == (with_canary(V2, V1), with_canary("two", "one"))
    assert (case.image(), case.strategy(), case.mode(), case.locks()) == (V1, "OnDelete", "one", [])
    (info,) = case.info()["daemonsets"]
    assert (info["paused"]["nodes"], info["paused"]["since"][:2], info["nodes"]) == ([FIRST], "20", [])

    again = case.repeat(list(new()), **PAUSE)
    assert (again["paused"], again["daemonsets"][0]["paused"]) == (True, info["paused"])
    assert case.check(list(new()), **CANARY).outcomes() == with_canary("unchanged", "updated")

    assert not paused.roll(*new(), **CANARY)["paused"]
    assert (case.images(), modes(case), case.pods()[FIRST].uid) == (on(FEW, V2), on(FEW, "two"), canary)
    assert (case.strategy(), case.mode(), case.info()["daemonsets"][0]["paused"]) == ("RollingUpdate", "two", None)
    assert "workingDir" not in case.spec()["template"]["spec"]["containers"][0]
    case.repeat(list(new()), **PAUSE)


def test_it_is_called_off_by_name(case, paused):
    others = uids(case, "agent") - {case.pods()[FIRST].uid}

    assert paused.roll(state="rolled_back", name=None if "release" in case.defaults else "agent")["rolled_back"]

    assert (case.images(), case.strategy(), copied_modes(case)) == (on(FEW, V1), "RollingUpdate", ["one"])
    assert others < uids(case, "agent") and case.info()["daemonsets"][0]["paused"] is None


def test_the_old_manifest_replaces_only_the_canary(case, paused):
    with case.history() as history:
        paused.roll(*old())
    assert (history.touched, case.images(), case.strategy()) == ([FIRST], on(FEW, V1), "RollingUpdate")
    assert case.info()["daemonsets"][0]["paused"] is None


def test_another_manifest_starts_a_new_canary_and_the_way_back_is_still_the_last_good_state(case, paused):
    elsewhere = {"canary_selector": f"kubernetes.io/hostname={FEW[2]}", "pause_after": 1}
    assert paused.roll(settings("three"), daemonset(V3), **elsewhere)["paused"]
    assert (case.images(), case.image()) == (on(FEW, V1) | {FEW[2]: V3}, V1)

    assert paused.run(settings("crash"), daemonset(V3), max_pod_failures=1, **PAUSE)["rolled_back"]
    assert (case.images(), modes(case), copied_modes(case)) == (on(FEW, V1), on(FEW, "one"), ["one"])


def test_a_canary_that_is_gone_is_not_promoted_but_can_be_made_anew(case, paused):
    replace_pod(case, FIRST)
    assert case.info()["daemonsets"][0]["paused"]["nodes"] == []
    with case.unchanged():
        assert_names(paused.refuse(*new(), **CANARY), f"canary .* is gone from {FIRST}")

    assert paused.roll(*new(), **PAUSE)["paused"]
    assert case.images() == with_canary(V2, V1)


def test_a_canary_that_has_restarted_is_rolled_back_and_not_promoted(case, paused):
    restart_container(case, case.pods()[FIRST])
    assert [(row["node"], row["state"]) for row in case.info()["daemonsets"][0]["nodes"]] == [(FIRST, "unhealthy")]
    assert "did not last through the pause" in paused.fail(*new(), check_mode=True, **CANARY)

    with case.history() as history:
        result = paused.run(*new(), **CANARY)

    assert_names(result["msg"], f"on {FIRST}, pod .* did not last through the pause")
    assert (result["rolled_back"], result["paused"], history.touched) == (True, False, [FIRST])
    assert case.images() == on(FEW, V1)


def test_promotion_makes_the_checks_before_a_second_node(case, paused):
    with case.history() as history:
        assert paused.run(*new(), checks=[{"command": ["/bin/false"], "timeout": 1}])["rolled_back"]
    assert (history.touched, case.images()) == ([FIRST], on(FEW, V1))


def test_a_task_that_only_names_the_daemonset_promotes_nothing(case, paused):
    with case.unchanged():
        assert "is paused, since" in paused.refuse(name="agent", release=None)


def test_each_higher_number_adds_a_batch_as_check_mode_foretells(case, task):
    task.roll(settings(), agent())
    pace = {"batches": [1, "25%", "50%", "100%"], "max_unavailable": "100%"}
    for number, count in ((1, 1), (2, 4), (1, 4), (3, 10)):
        foretold = task.roll(settings(), agent(V2), pause_after=number, check_mode=True, **pace)
        result = task.roll(settings(), agent(V2), pause_after=number, **pace)
        assert sorted(node for node, image in case.images().items() if image == V2) == FLEET[:count]
        assert [each["daemonsets"][0]["paused"]["nodes"] for each in (foretold, result)] == [FLEET[:count]] * 2

    assert not task.roll(settings(), agent(V2), pause_after=4, **pace)["paused"]
    assert (case.images(), case.strategy()) == (on(FLEET, V2), "RollingUpdate")


@pytest.mark.parametrize("strategy", ["OnDelete", {"maxSurge": 1, "maxUnavailable": 0}], ids=["on delete", "surge"])
def test_a_restart_by_name_is_paused_and_promoted_under_any_strategy(case, task, strategy):
    task.roll(settings(), few(strategy=strategy))
    before, spec = uids(case, "agent"), case.spec()["updateStrategy"]
    assert task.roll(name="agent", state="restarted", **PAUSE)["paused"]
    (canary,) = uids(case, "agent") - before

    task.roll(name="agent", state="restarted")

    assert canary in uids(case, "agent") and uids(case, "agent").isdisjoint(before)
    assert case.spec()["updateStrategy"] == spec


def test_every_daemonset_of_a_task_gets_its_canary(case, task):
    def both(image):
        return settings(), few(image), few(image, name="other")

    task.roll(*both(V1))
    task.roll(*both(V2), **PAUSE)
    assert [case.images(name) for name in ("agent", "other")] == [with_canary(V2, V1)] * 2
    task.roll(*both(V2), **CANARY)
    assert [case.images(name) for name in ("agent", "other")] == [on(FEW, V2)] * 2


def test_a_release_runs_each_hook_once_and_prunes_only_when_promoted(case, task):
    hooks = [hook(job(name=when, config=None), f"{when}-upgrade", policy="hook-succeeded") for when in ("pre", "post")]
    objects = [*new(), deployment(V2), *hooks]
    case.defaults["release"] = "suite"
    task.roll(*old(), deployment(), service())
    proxy = case.proxy()

    def jobs_made():
        return [
            call.path.rpartition("/")[2] for call in proxy.writes if "/jobs/" in call.path and call.method == "PATCH"
        ]

    result = task.roll(*objects, **PAUSE)
    assert (result["revision"], jobs_made(), case.names("Service")) == (1, ["pre"], ["api"])
    assert running(case, "controller") == [V2, V2]
    info = case.info(release="suite")
    assert (info["paused"], info["unfinished"], info["drift"]) == (True, False, [])
    assert {each["name"]: each["state"] for each in info["workloads"]} == {"controller": "current", "agent": "paused"}
    case.repeat(objects, **PAUSE)

    result = task.roll(*objects, **CANARY)
    assert (result["revision"], jobs_made(), case.names("Service")) == (2, ["pre", "post"], [])


def test_what_cannot_be_held_back_is_refused_by_name(case, task):
    assert not task.roll(settings(), few(), **PAUSE)["paused"]
    with case.unchanged():
        assert_names(task.refuse(settings("two"), few(), **PAUSE), "pause_after", "settings", "isolate_config: true")
        other = with_selector(few(V2), app="other")
        assert_names(task.refuse(settings(), other, on_selector_change="adopt", **PAUSE), "pause_after", "selector")


def test_on_a_server_without_server_side_apply(legacy_case):
    case, task = legacy_case, Direct(legacy_case)
    case.defaults["isolate_config"] = True
    task.roll(*old())
    task.roll(*new(), **PAUSE)
    canary = case.pods()[FIRST].uid
    assert case.image() == V1
    with case.unchanged():
        assert task.roll(*new(), **PAUSE)["paused"]
    task.roll(*new(), **CANARY)
    assert (case.images(), case.pods()[FIRST].uid, case.mode()) == (on(FEW, V2), canary, "two")
    assert "workingDir" not in case.spec()["template"]["spec"]["containers"][0]
