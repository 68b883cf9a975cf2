import json

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._kube import merge, ownership
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.objects import (
    LAST_APPLIED,
    merge_patch,
    patch_between,
)


def thing(spec, *managers, **metadata):
    entries = [{"manager": name, "operation": how, "fieldsV1": {"f:spec": fields}} for name, how, fields in managers]
    metadata = {"name": "x", **metadata, **({"managedFields": entries} if entries else {})}
    return {"apiVersion": "v1", "kind": "Thing", "metadata": metadata, "spec": spec}


def ours(*fields):
    return ("upkeep.cluster", "Apply", {f"f:{field}": {} for field in fields})


@pytest.mark.parametrize(
    ("desired", "live", "settled"),
    [
        pytest.param({"a": 1}, thing({"a": 1, "default": 2}, ours("a")), True, id="a default"),
        pytest.param({"a": 2}, thing({"a": 1}, ours("a")), False, id="a new value"),
        pytest.param({"a": 1}, thing({"a": 1, "b": 2}, ours("a", "b")), False, id="a dropped field"),
        pytest.param({"a": {"x": 1}}, thing({"a": {"x": 1, "y": 2}}, ours("a")), False, id="a key of an atomic map"),
        pytest.param(
            {"a": 1},
            thing({"a": 1, "b": 2}, ours("a"), ("kubectl-edit", "Update", {"f:b": {}})),
            True,
            id="a hand edit",
        ),
        pytest.param(
            {"a": 1},
            thing({"a": 1, "b": 2}, ("kubectl-client-side-apply", "Update", {"f:a": {}, "f:b": {}})),
            False,
            id="a field that kubectl applied",
        ),
    ],
)
def test_is_settled(desired, live, settled):
    assert ownership.is_settled(thing(desired), live) is settled


def test_of_an_object_older_than_managed_fields_only_what_was_applied_is_inherited():
    applied = thing(
        {"a": 1, "dropped": 2, "clusterIP": 3},
        ours("a"),
        ("before-first-apply", "Update", {"f:a": {}, "f:dropped": {}, "f:clusterIP": {}}),
        annotations={LAST_APPLIED: json.dumps({"spec": {"a": 1, "dropped": 2}})},
    )
    assert ownership.without_inherited(applied)["spec"] == {"a": 1, "clusterIP": 3}
    live = thing({}, ours("earlier"))
    owners = {entry["manager"]: set(entry["fieldsV1"]["f:spec"]) for entry in ownership.taken_over(applied, live)}
    assert owners == {"upkeep.cluster": {"f:a", "f:dropped", "f:earlier"}, "before-first-apply": {"f:clusterIP"}}


def daemonset(**container):
    spec = {"template": {"spec": {"containers": [{"name": "dns", **container}]}}}
    return {**thing(spec), "kind": "DaemonSet"}


def test_the_merge_keeps_both_protocols_of_a_port_and_empty_arguments():
    fixed = {"ports": [{"containerPort": 53, "protocol": name} for name in ("UDP", "TCP")], "args": ["-x", ""]}
    live = merge.recorded(daemonset(image="1", **fixed))
    merged = merge_patch(live, merge.patch_for(daemonset(image="2", **fixed), live))
    assert merged["spec"] == daemonset(image="2", **fixed)["spec"]


def test_the_merge_drops_our_last_label_and_keeps_anothers():
    live = merge_patch(merge.recorded(thing({}, labels={"ours": "1"})), {"metadata": {"labels": {"theirs": "1"}}})
    assert not merge.is_settled(thing({}), live)
    assert merge_patch(live, merge.patch_for(thing({}), live))["metadata"]["labels"] == {"theirs": "1"}


def test_without_a_dry_run_quantities_are_compared_by_value():
    desired = daemonset(resources={"limits": {"cpu": 1.5, "memory": "1.5Gi"}})
    stored = daemonset(resources={"limits": {"cpu": "1500m", "memory": "1536Mi"}})
    assert merge.is_settled(desired, merge_patch(merge.recorded(desired), stored))


def test_a_secrets_values_are_not_copied_into_an_annotation():
    recorded = merge.recorded({**thing({}), "kind": "Secret", "data": {"token": "c2VjcmV0"}})
    assert json.loads(recorded["metadata"]["annotations"][LAST_APPLIED])["data"] == {"token": ""}


def test_patch_between_leads_from_one_object_to_the_other():
    before, after = {"a": {"b": 1, "c": 2}, "d": [1], "same": {"x": 1}}, {"a": {"b": 3}, "e": {}, "same": {"x": 1}}
    assert patch_between(before, after) == {"a": {"b": 3, "c": None}, "d": None, "e": {}}
    assert merge_patch(before, patch_between(before, after)) == after
