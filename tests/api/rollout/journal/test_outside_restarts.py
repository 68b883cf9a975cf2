"""A rollback keeps someone's `kubectl rollout restart` once the working pods have followed it."""

import json

import pytest

from support.api_proxy import Reply, status_object
from support.rollout import others
from support.rollout.direct import Direct
from support.rollout.fleet import FEW, few
from support.rollout.objects import MISSING_IMAGE, V1, V2, on, settings


@pytest.fixture(params=[None, "suite"], ids=["daemonset", "release"])
def task(case, request):
    case.defaults["release"] = request.param
    return Direct(case)


def agent(image=V1):
    """Its pods follow a restart only when the test deletes them."""
    return few(image, strategy="OnDelete")


def mark(case):
    return case.spec()["template"]["metadata"].get("annotations", {}).get(others.RESTARTED_AT)


def leave_a_journal_of_before_the_restart(case, task):
    task.roll(settings(), agent())
    others.rollout_restart(case)

    def refuse_pods(call):
        is_refused = call.is_write and "/pods/" in call.path
        return Reply(403, json.dumps(status_object(403, "Forbidden", "not now"))) if is_refused else None

    case.proxy().before = refuse_pods
    same_pods = agent()
    same_pods["spec"]["revisionHistoryLimit"] = 5
    assert "not now" in task.fail(settings(), same_pods, rollback=False)
    case.defaults["kubeconfig"] = case.api.kubeconfig


def follow(case, nodes):
    old = case.pods()
    for node in nodes:
        case.delete("Pod", old[node].name)
    gone = {old[node].uid for node in nodes}
    case.wait(lambda: sum(pod.ready and pod.uid not in gone for pod in case.all_pods()) == len(old), "new pods")
    case.settle()


@pytest.mark.parametrize("followed", [FEW, []], ids=["followed", "not followed"])
def test_a_failure_after_an_unfinished_run_replaces_no_working_pod(case, task, followed):
    leave_a_journal_of_before_the_restart(case, task)
    follow(case, followed)
    restart, pods = mark(case), set(case.pods().values())
    assert task.run(settings(), agent(MISSING_IMAGE), batches=[1])["rolled_back"]
    assert (mark(case), case.images()) == (restart if followed else None, on(FEW, V1))
    assert len(pods & set(case.pods().values())) == 2


def test_rolled_back_keeps_the_restart_and_then_has_nothing_to_do(case):
    task = Direct(case)
    task.roll(settings(), agent())
    others.rollout_restart(case)
    restart = mark(case)
    task.roll(settings(), agent(V2))
    task.roll(name="agent", state="rolled_back")
    assert (mark(case), case.images()) == (restart, on(FEW, V1))
    with case.unchanged():
        assert not task.roll(name="agent", state="rolled_back")["changed"]


def test_a_restart_that_the_manifest_made_is_undone(either_case):
    case = either_case
    task, restarted = Direct(case), agent()
    restarted["spec"]["template"]["metadata"]["annotations"] = {others.RESTARTED_AT: "2026-01-01T00:00:00Z"}
    task.roll(settings(), agent())
    task.roll(settings(), restarted)
    task.roll(name="agent", state="rolled_back")
    assert (mark(case), case.images()) == (None, on(FEW, V1))
