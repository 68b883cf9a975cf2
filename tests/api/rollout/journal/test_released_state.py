"""What release 0.1.0 left in a cluster still works, and restarts no pod.

The files in released_state/ come from that release's own code: see tests/histories/record_release.py.
"""

import contextlib
import json
import time
from pathlib import Path

import pytest

from support.rollout.api import path_of
from support.rollout.fleet import FEW
from support.rollout.objects import PLANTED, V1, encoded, manifest, on

CANARY, *REST = FEW
KINDS = ("DaemonSet", "ControllerRevision", "Pod", "ConfigMap", "Secret")


def written_at(obj):
    metadata = obj["metadata"]
    return max([metadata["creationTimestamp"], *(each["time"] for each in metadata.get("managedFields", ()))])


def create_as_recorded(case, obj):
    """With its field managers, who would otherwise be this test."""
    managers = obj["metadata"].pop("managedFields", None)
    # The controller can adopt a ControllerRevision only if its data has the very bytes that Go writes.
    body, headers = json.dumps(obj, separators=(",", ":")), {"Content-Type": "application/json"}
    with contextlib.closing(case.api.connect()) as connection:
        connection.request("POST", path_of(obj["kind"], None, case.namespace), body, headers)
        created = json.load(connection.getresponse())
    assert created["kind"] == obj["kind"], created
    if managers:
        now = created["metadata"]["creationTimestamp"]
        own = [{**each, "time": now} for each in managers if "subresource" not in each]
        case.patch(obj["kind"], obj["metadata"]["name"], metadata={"managedFields": own})


def lay(case, ending):
    """Returns the task of the first install, and that of the rollout which ended so."""
    recorded = json.loads((Path(__file__).with_name("released_state") / f"{ending}.json").read_text())
    *objects, daemonset = recorded["objects"]
    # The journal and the fingerprint name their namespace, so tests of one ending take turns in it.
    case.namespace = case.defaults["namespace"] = daemonset["metadata"]["namespace"]
    if not case.get("Namespace", case.namespace):
        case.create(manifest("v1", "Namespace", case.namespace))
    case.callback(clear, case)
    config_written = max(written_at(each) for each in objects if each["metadata"]["name"] in ("settings", "token"))
    older = [each for each in objects if each["kind"] == "Pod" and written_at(each) < config_written]
    younger = [each for each in objects if each not in older]
    for group in (older, younger):
        for obj in sorted(group, key=lambda obj: obj["kind"] == "Pod"):
            create_as_recorded(case, obj)
        case.wait(lambda: all("containerStatuses" in pod["status"] for pod in case.list("Pod")), "the kubelets")
        if group is older and older:
            time.sleep(1)  # the API's times, in whole seconds, must show them older than the config
    create_as_recorded(case, daemonset)
    case.wait(lambda: case.get("DaemonSet", "agent")["status"].get("currentNumberScheduled") == len(FEW), "adoption")
    assert set(case.names("Pod")) == {each["metadata"]["name"] for each in objects if each["kind"] == "Pod"}
    return recorded["old_task"], recorded["new_task"]


def clear(case):
    for kind in KINDS:
        case.delete(kind, None, gracePeriodSeconds=0)
    case.wait(lambda: not case.list("Pod"), "the pods to go")


def replaced_since(case, before):
    return sorted(node for node, pod in case.pods().items() if pod.name != before[node].name)


def assert_runs(case, task, value):
    """Whole, with nothing left to do."""
    assert (case.mode(), case.token(), case.strategy(), case.locks()) == (value, value, "RollingUpdate", [])
    assert case.images() == on(FEW, V1)
    [info] = case.info()["daemonsets"]
    assert (info["current"], info["held"], info["config_verified"]) == (FEW, False, True)
    case.repeat(task)


def test_a_finished_rollout_restarts_nothing_and_can_be_undone(case):
    old, new = lay(case, "finished")
    before = case.pods()
    assert_runs(case, new, "two")
    assert replaced_since(case, before) == []
    assert case.roll(new, state="rolled_back")["rolled_back"]
    assert replaced_since(case, before) == FEW
    assert_runs(case, old, "one")


def test_its_fingerprint_and_key_reveal_an_edited_secret(case):
    lay(case, "finished")
    before = case.pods()
    time.sleep(1)  # so that the edit is not in the second in which the pods started
    case.patch("Secret", "token", data={"TOKEN": encoded(f"{PLANTED}-three")})
    case.roll(name="agent")
    assert replaced_since(case, before) == FEW


def test_a_killed_rollout_is_finished_and_keeps_its_canary(case):
    old, new = lay(case, "killed")
    before = case.pods()
    assert case.locks() == ["upkeep-lock-agent"]
    case.roll(new)
    assert replaced_since(case, before) == REST
    assert_runs(case, new, "two")
    assert case.roll(new, state="rolled_back")["rolled_back"]
    assert_runs(case, old, "one")


@pytest.mark.parametrize("ending", ["killed", "failed"])
def test_an_unfinished_rollout_is_undone_and_keeps_the_old_pods(case, ending):
    old, new = lay(case, ending)
    before = case.pods()
    case.delete("ConfigMap", "upkeep-lock-agent")  # the test above waits for it to expire
    assert case.roll(new, state="rolled_back")["rolled_back"]
    assert replaced_since(case, before) == [CANARY]
    assert_runs(case, old, "one")


def test_a_failed_rollout_that_fails_again_goes_back_to_the_state_before_it(case):
    old, new = lay(case, "failed")
    before = case.pods()
    assert case.fail(new)["rolled_back"]
    assert replaced_since(case, before) == [CANARY]
    assert_runs(case, old, "one")


def test_a_failed_rollout_is_finished_by_a_mended_task(case):
    _, new = lay(case, "failed")
    new[-1]["spec"]["template"]["spec"]["containers"][0]["image"] = V1
    before = case.pods()
    case.roll(new)
    assert replaced_since(case, before) == FEW
    assert_runs(case, new, "two")


def test_an_undone_rollout_restarts_nothing_and_is_not_undone_again(case):
    old, new = lay(case, "undone")
    before = case.pods()
    assert_runs(case, old, "one")
    assert not case.repeat(new, state="rolled_back")["rolled_back"]
    assert replaced_since(case, before) == []
