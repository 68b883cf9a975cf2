"""Bad input gets a message that names the cause, before any write."""

import pytest
import yaml

from support.rollout.case import assert_names
from support.rollout.fleet import FEW, few
from support.rollout.objects import PLANTED, V2, manifest, settings, token, with_metadata, with_selector

GOOD = [settings("two"), token()]
HOST_PORT = {"ports": [{"containerPort": 80, "hostPort": 80}]}
SURGE = {"maxSurge": 1, "maxUnavailable": 0}
GENERATED = [{"name": "PASSWORD", "generate": "expression", "from": "[a-z]{8}"}]


def after_good(*objects, **options):
    return {"definition": [*GOOD, *objects], **options}


BAD_TASKS = {
    "unknown kind": (after_good(manifest("apps/v1", "DemonSet", "agent")), ["DemonSet"]),
    "unknown group": (after_good(manifest("no.such.test/v1", "Thing", "one")), ["no.such.test/v1", "Thing"]),
    "missing ConfigMap": (after_good(few(config="forgotten")), ["ConfigMap", "forgotten", "agent"]),
    "changed selector": (after_good(with_selector(few(), role="new")), ["selector", "agent", "adopt"]),
    "surge and host port": (after_good(few(strategy=SURGE, container=HOST_PORT)), ["surge", "host ?port", "agent"]),
    "surge and host network": (
        after_good(few(strategy=SURGE, container={"ports": [{"containerPort": 80}]})),
        ["surge"],
    ),
    "invalid for the server": (after_good(few(restartPolicy="Never")), ["restartPolicy", "agent"]),
    "misspelt field": (after_good(few(nodeSelektor={"a": "b"})), ["nodeSelektor", "agent"]),
    "generated parameter": (
        after_good(
            manifest(
                "template.openshift.io/v1",
                "Template",
                "t",
                parameters=GENERATED,
                objects=[settings("${PASSWORD}", name="x")],
            )
        ),
        ["PASSWORD"],
    ),
    "no namespace": (after_good(few(V2), namespace=None), ["namespace"]),
    "missing namespace": (after_good(with_metadata(few(config=None), namespace="not-there")), ["not-there"]),
    "stage under RollingUpdate": (after_good(few(V2), strategy="stage"), ["stage", "OnDelete"]),
    "nodes under RollingUpdate": (after_good(few(V2), nodes=FEW[:1]), ["nodes", "OnDelete"]),
    "no nodes": (after_good(few(V2, strategy="OnDelete"), nodes=[]), ["nodes", "empty"]),
    "unknown node": (after_good(few(V2, strategy="OnDelete"), nodes=["node-99"]), ["node-99"]),
    "empty name": ({"name": "", "state": "absent"}, ["name", "empty"]),
    "no selectors": ({"label_selectors": [], "state": "absent"}, ["label_selectors", "empty"]),
    "blank selector": ({"label_selectors": [" "], "state": "restarted"}, ["label_selectors", "empty"]),
    "bad selector": ({"label_selectors": ["a in b"], "state": "restarted"}, ["selector|requirement"]),
    "name without namespace": ({"name": "agent", "namespace": None, "state": "restarted"}, ["namespace"]),
    "empty namespace": ({"label_selectors": ["!x"], "namespace": "", "state": "restarted"}, ["namespace"]),
    "unknown name": ({"name": "agnet"}, ["agnet"]),
    "name that is a path": ({"name": "agent/status", "state": "restarted"}, ["agent/status"]),
    "nothing to act on": ({}, ["definition", "name"]),
    "missing file": ({"src": "/no/such/app.yaml"}, ["/no/such/app.yaml"]),
    "batch of none": (after_good(few(V2), batches=[0]), ["batches"]),
    "batch in words": (after_good(few(V2), batches=["half"]), ["batches", "half"]),
    "no batches": (after_good(few(V2), batches=[]), ["batches"]),
    "limit of none": (after_good(few(V2), max_unavailable=0), ["max_unavailable"]),
    "negative soak": (after_good(few(V2), soak=-1), ["soak"]),
    "misspelt topology key": (after_good(few(V2), topology_key="zoen"), ["zoen"]),
    "trigger of an unknown kind": (
        after_good(few(V2), triggers=[{"api_version": "v1", "kind": "Nope", "name": "x"}]),
        ["Nope"],
    ),
}


def assert_refused(case, subtests, tasks):
    case.install(settings(), few())
    proxy = case.proxy()
    with case.unchanged():
        for task in tasks:
            options, facts = BAD_TASKS[task]
            with subtests.test(task):
                proxy.calls.clear()
                assert_names(case.fail(**options)["msg"], *facts)
                assert proxy.writes == []


@pytest.mark.main_path
def test_a_bad_task_writes_nothing(case, subtests):
    assert_refused(case, subtests, BAD_TASKS)


def test_the_same_with_no_dry_run_to_lean_on(legacy_case, subtests):
    assert_refused(
        legacy_case, subtests, ["unknown kind", "missing ConfigMap", "changed selector", "missing namespace"]
    )


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (f"kind: Secret\nstringData:\n  TOKEN: [{PLANTED}\n", ["app.yaml", r"line \d+"]),
        (yaml.safe_dump(manifest("apps/v1", "DemonSet", "agent")), ["app.yaml", "DemonSet"]),
    ],
    ids=["bad YAML", "unknown kind"],
)
def test_a_bad_file_is_named(case, tmp_path, text, facts):
    (tmp_path / "app.yaml").write_text(f"{yaml.safe_dump(settings())}---\n{text}")
    assert_names(case.refuse(src=tmp_path), *facts)


@pytest.mark.parametrize(
    "task",
    [
        {"definition": [settings("two"), few(V2)]},
        {"name": "agent", "state": "restarted"},
        {"name": "agent", "state": "absent"},
    ],
    ids=["present", "restarted", "absent"],
)
def test_a_daemonset_that_a_controller_owns_is_refused(case, task):
    (operator,) = case.create(manifest("v1", "ServiceAccount", "the-operator"))
    owner = {"apiVersion": "v1", "kind": "ServiceAccount", "name": "the-operator", "controller": True}
    case.install(settings(), with_metadata(few(), ownerReferences=[owner | {"uid": operator["metadata"]["uid"]}]))
    assert_names(case.refuse(**task), "ServiceAccount", "the-operator")


def test_an_immutable_secret_is_refused_only_if_it_would_change(case):
    case.roll([token() | {"immutable": True}])
    case.repeat([token() | {"immutable": True}])
    assert_names(case.refuse([settings(), token("two") | {"immutable": True}]), "token", "immutable")
