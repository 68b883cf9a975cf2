"""Removing objects and making them anew. What holds data stays."""

import json

import pytest

from support.rollout.case import assert_names
from support.rollout.fleet import FEW, few
from support.rollout.objects import (
    MISSING_IMAGE,
    V1,
    V2,
    manifest,
    on,
    settings,
    token,
    with_selector,
)


def with_its_own_kind(case, kind):
    """A namespace, a CRD, an object of it, storage and an agent, in the worst order."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version = {"name": "v1", "served": True, "storage": True, "schema": schema}
    spec = {
        "group": "upkeep.test",
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": plural},
        "versions": [version],
    }
    size = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}
    case.namespace = case.defaults["namespace"] = f"{case.namespace}-new"
    return [
        few(),
        settings(),
        manifest("upkeep.test/v1", kind, "one", spec={"size": 1}),
        manifest("v1", "PersistentVolumeClaim", "data", spec={**size, "resources": {"requests": {"storage": "1Mi"}}}),
        manifest(
            "v1",
            "PersistentVolume",
            case.namespace,
            spec={**size, "capacity": {"storage": "1Mi"}, "hostPath": {"path": "/data"}},
        ),
        manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.upkeep.test", spec=spec),
        manifest("v1", "Namespace", case.namespace),
    ]


def holders_of_data(case, release):
    found = [case.get(body["kind"], body["metadata"]["name"]) for body in release[3:]]
    return [(body["metadata"]["uid"], body["metadata"].get("deletionTimestamp")) for body in found]


@pytest.mark.main_path
def test_any_kinds_go_in_dependency_order_and_data_outlives_recreate_and_absent(case):
    release = with_its_own_kind(case, "Widget")
    assert case.check(release)["changed"]
    assert case.get("Namespace", case.namespace) is None
    case.roll(release)
    assert (case.images(), case.get("Widget", "one")["spec"]) == (on(FEW, V1), {"size": 1})
    case.repeat(release)
    before = holders_of_data(case, release)

    case.roll([few(V2), *release[1:]], strategy="recreate")
    assert (case.images(), holders_of_data(case, release)) == (on(FEW, V2), before)

    assert case.check(release, state="absent")["changed"]
    removed = case.roll(release, state="absent")
    assert (case.list("DaemonSet"), case.list("Pod"), case.list("Secret"), case.list("Widget")) == ([], [], [], [])
    assert holders_of_data(case, release) == before
    assert_names(
        json.dumps(removed), "Namespace", "widgets.upkeep.test", "PersistentVolumeClaim", r"PersistentVolume\b"
    )
    case.repeat(release, state="absent")


def test_a_rollback_deletes_no_claim_but_takes_back_new_config(case):
    case.install(settings(), few())
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
    result = case.fail(
        [manifest("v1", "PersistentVolumeClaim", "data", spec=spec), token(), few(MISSING_IMAGE, secret="token")]
    )
    assert result["rolled_back"]
    assert "deletionTimestamp" not in case.get("PersistentVolumeClaim", "data")["metadata"]
    assert case.get("Secret", "token") is None
    assert_names(json.dumps(result), "PersistentVolumeClaim")


def test_absent_by_name_removes_the_pods_and_the_journal_and_nothing_else(either_case):
    case = either_case
    case.roll([settings(), few(), few(name="second")])
    case.roll([settings(), few(V2), few(V2, name="second")])
    others = case.pods("second")
    case.roll(name="agent", state="absent")
    assert (case.names("DaemonSet"), case.all_pods(), case.pods("second"), case.mode()) == (
        ["second"],
        [],
        others,
        "one",
    )
    case.repeat(name="agent", state="absent")
    case.roll(name="second", state="absent")
    assert (case.list("Secret"), case.locks()) == ([], [])


def test_recreate_does_nothing_when_nothing_changed(case):
    case.roll([settings(), few()])
    case.repeat([settings(), few()], strategy="recreate")


def test_a_selector_that_shares_no_label_is_adopted(either_case):
    case = either_case
    case.install(settings(), few())
    with case.history() as history:
        case.roll(with_selector(few(V2), role="new"), on_selector_change="adopt")
    assert (case.images(), history.fewest_ready, history.most_on_a_node) == (on(FEW, V2), 2, 1)


@pytest.mark.parametrize("how", [{"on_selector_change": "adopt"}, {"strategy": "recreate"}], ids=["adopt", "recreate"])
def test_a_failed_replacement_of_the_object_is_rolled_back(case, how):
    case.install(settings(), few())
    assert case.fail([settings("two"), with_selector(few(MISSING_IMAGE), role="new")], **how)["rolled_back"]
    assert (case.spec()["selector"], case.strategy()) == ({"matchLabels": {"app": "agent"}}, "RollingUpdate")
    assert (case.images(), case.mode(), len(case.list("Pod"))) == (on(FEW, V1), "one", 3)
