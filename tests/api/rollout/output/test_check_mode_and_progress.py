"""Check mode, diffs, progress, secrecy, and running as a real module. `Case` searches every output for Secrets."""

import json
import sys

import pytest

from support import environments
from support.rollout.case import assert_names
from support.rollout.fleet import FEW, FLEET, failing_on, few
from support.rollout.objects import (
    MISSING_IMAGE,
    PLANTED,
    V1,
    V2,
    agent,
    encoded,
    manifest,
    on,
    settings,
    token,
    with_metadata,
    with_selector,
)

OLD = [settings(), token(), few(secret="token")]
NEW = [settings("two"), token("two"), few(V2, secret="token")]
CHECKS = {
    "update": {"definition": NEW, "batches": [1], "prepull": True},
    "restart": {"name": "agent", "state": "restarted"},
    "recreate": {"definition": NEW, "strategy": "recreate"},
    "adopt": {"definition": with_selector(few(), role="new"), "on_selector_change": "adopt"},
    "remove": {"definition": OLD, "state": "absent"},
    "install": {"definition": few(name="second")},
}


@pytest.mark.main_path
def test_check_mode_sends_no_write(either_case):
    either_case.install(*OLD)
    proxy = either_case.proxy()
    for name, task in CHECKS.items():
        assert (either_case.check(**task)["changed"], proxy.writes) == (True, []), name


@pytest.mark.main_path
def test_the_diff_shows_each_object_and_the_pods_that_would_restart(either_case):
    either_case.install(*OLD)
    result = either_case.check(NEW)
    assert_names(
        result.output, r"\n-.*busybox:1", r"\n\+.*busybox:2", r"\n-.*MODE.*one", r"\n\+.*MODE.*two", r"\n\+.*TOKEN"
    )
    assert_names(json.dumps(result["diff"]), *FEW)


def test_a_secret_in_a_last_applied_annotation_stays_hidden(plane, case):
    plane.kubectl.apply(
        with_metadata(manifest("v1", "Secret", "token", stringData={"TOKEN": PLANTED}), namespace=case.namespace)
    )
    for task in ({"definition": token("two")}, {"definition": token(), "state": "absent"}):
        assert case.check(**task)["diff"]
        assert case.roll(**task, keywords={"diff": True})["diff"]


@pytest.mark.parametrize(
    "secret",
    [
        manifest("v1", "Secret", "token", data={"TOKEN": f"{PLANTED}!"}),
        manifest("v1", "Secret", "token", stringData={"TOKEN": {PLANTED: PLANTED}}),
        manifest("v1", "Secret", "token", stringData={"bad key": PLANTED}),
        manifest(
            "v1", "Secret", "token", type="kubernetes.io/dockerconfigjson", stringData={".dockerconfigjson": PLANTED}
        ),
    ],
    ids=["not base64", "not text", "bad key", "refused by the server"],
)
def test_an_error_about_a_secret_does_not_quote_it(either_case, secret):
    assert_names(either_case.fail(secret)["msg"], "token")


def test_secret_values_are_stored_only_in_secrets(either_case):
    either_case.roll(OLD)
    either_case.roll(NEW)
    for kind in ("DaemonSet", "ControllerRevision", "ConfigMap", "Pod", "Event"):
        stored = json.dumps(either_case.list(kind))
        assert PLANTED not in stored and encoded(PLANTED)[:16] not in stored, kind


def test_progress_is_silent_under_no_log(case):
    prefix = f"{case.namespace}/agent: "
    case.install(*OLD)
    assert prefix in case.roll(NEW, batches=[1]).output
    assert case.namespace not in case.roll(OLD, batches=[1], keywords={"no_log": True}).output
    assert case.images() == on(FEW, V1)


def test_the_first_progress_line_names_the_server_and_the_user(case):
    case.install(*OLD)
    proxy = case.proxy()
    output = case.roll(NEW).output
    assert output.count("Acting on") == 1
    assert output.index(f"Acting on {proxy.url} as admin\n") < output.index(f"{case.namespace}/agent: ")
    proxy.calls.clear()
    assert "Acting on" not in case.repeat(NEW).output
    assert not [call for call in proxy.calls if "selfsubjectreviews" in call.path]


def test_a_failure_on_many_nodes_makes_a_short_message(case):
    case.install(settings(), agent(strategy={"maxUnavailable": "100%"}))
    result = case.fail(agent(MISSING_IMAGE, strategy={"maxUnavailable": "100%"}), rollback=False)
    assert len(result["msg"].splitlines()) < 20
    assert set(result.rows()) == set(FLEET)
    assert_names(result["msg"], V1, MISSING_IMAGE, "kubectl")


@pytest.fixture
def other_python(tmp_path):
    """Another interpreter makes the action run the module as it would on a bastion."""
    path = tmp_path / "python"
    path.write_text(f'#!/bin/sh\ntouch {path}.ran\nexec {sys.executable} "$@"\n')
    path.chmod(0o755)
    return path


def comparable(result):
    rows = {node: {**row, "seconds": None} for node, row in result.rows().items()}
    return result["changed"], result["rolled_back"], result["daemonsets"][0]["reasons"], rows


def test_as_a_real_module_it_gives_the_same_result(case, other_python, tmp_path):
    as_module = {"vars": {"ansible_python_interpreter": other_python}}
    case.roll(OLD)
    in_process = case.roll(NEW)
    case.roll(OLD)
    (tmp_path / "app.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": NEW}))
    assert comparable(case.roll(src=tmp_path / "app.json", keywords=as_module)) == comparable(in_process)
    assert other_python.with_suffix(".ran").exists()

    failed = case.fail([token("three"), failing_on(few(secret="token"), FEW[0])], keywords=as_module)
    assert (failed["rolled_back"], case.images(), case.token()) == (True, on(FEW, V2), "two")
    assert_names(case.fail(NEW, soak="long", keywords=as_module)["msg"], "soak")


def test_async(case):
    case.roll(OLD, keywords={"async": 200, "poll": 1})
    assert case.images() == on(FEW, V1)


@pytest.mark.parametrize("ansible", ["oldest", "newest"])
def test_other_versions_of_ansible(case, new_player, ansible):
    """Up to 2.19 a module's arguments come back in its result, so secrecy must be tried on the oldest."""
    bin_dir = environments.bin_dir(ansible)
    case.player = new_player(bin_dir=bin_dir)
    case.roll(OLD, keywords={"diff": True})
    case.roll(NEW, batches=[1, "100%"], keywords={"diff": True, "async": 200, "poll": 1})
    failed = case.fail([token("three"), few(MISSING_IMAGE, secret="token")])
    assert (failed["rolled_back"], case.images(), case.token()) == (True, on(FEW, V2), "two")
    assert case.info()["daemonsets"][0]["current"] == FEW
