"""Objects come out checked and in one form."""

import contextlib
import copy
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from manifest_helpers import core, daemonset, load, load_one, refusal

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._manifest.load import load_manifests

RBAC = "rbac.authorization.k8s.io"


def changed(body, path, value):
    body = copy.deepcopy(body)
    parent = body
    for step in path[:-1]:
        parent = parent[step]
    parent[path[-1]] = value
    return body


def test_a_definition_may_mix_objects_text_and_lists():
    definition = [core("ConfigMap", "a"), None, json.dumps(core("ConfigMap", "b")), [core("ConfigMap", "c")]]
    assert [body["metadata"]["name"] for body in load(definition)[0]] == ["a", "b", "c"]


@pytest.mark.parametrize("definition", ["", " \n", [], {}, [None]])
def test_an_empty_definition_is_refused(definition):
    assert refusal(definition) == "definition holds no objects."


def test_the_definition_is_left_as_it_was():
    definition = daemonset("extensions/v1beta1", ports=[{"containerPort": 80}])
    before = copy.deepcopy(definition)
    assert load_one(definition) != before
    assert definition == before


ANSIBLE_TYPES = """
import json, sys, yaml
sys.path[:] = json.loads(sys.argv[1])
from ansible.parsing import vault
from ansible.parsing.dataloader import DataLoader
from ansible_collections.upkeep.cluster.plugins.module_utils._manifest.load import load_manifests

secrets = [("default", vault.VaultSecret(b"password"))]
if hasattr(vault, "VaultSecretsContext"):
    vault.VaultSecretsContext.initialize(vault.VaultSecretsContext(secrets))
loader = DataLoader()
loader.set_vault_secrets(secrets)
sealed = json.dumps(vault.VaultLib(secrets).encrypt("hunter2").decode())
spec = f"[!vault {sealed}, !unsafe '{{{{ a }}}}', 1, 1.5, true, 2001-01-01, 2001-01-01T10:00:00Z, {{80: b}}]"
definition = loader.load(f"{{apiVersion: a/v1, kind: A, metadata: {{name: a}}, spec: {spec}}}")
(document,), _ = load_manifests(None, definition, None)
print(json.dumps(yaml.safe_load(yaml.safe_dump(document.body["spec"]))))
"""


def test_ansibles_types_become_plain_data():
    # In a process of its own, because Ansible keeps vault secrets in global state.
    printed = subprocess.check_output([sys.executable, "-c", ANSIBLE_TYPES, json.dumps(sys.path)])
    assert json.loads(printed) == [
        "hunter2",
        "{{ a }}",
        1,
        1.5,
        True,
        "2001-01-01",
        "2001-01-01T10:00:00Z",
        {"80": "b"},
    ]


def test_an_exported_object_equals_its_manifest():
    clean = changed(daemonset(), ("metadata", "annotations"), {"upkeep.cluster/replace": "drained", "team": "x"})
    exported = copy.deepcopy(clean) | {"status": {"numberReady": 3}}
    exported["metadata"].update(uid="1", resourceVersion="2", generation=3, managedFields=[{}], creationTimestamp="t")
    exported["metadata"]["annotations"] |= {
        "kubectl.kubernetes.io/last-applied-configuration": "{}",
        "deprecated.daemonset.template.generation": "3",
        "upkeep.cluster/anything": "x",
    }
    exported["spec"]["template"]["metadata"].update(creationTimestamp=None, annotations={"upkeep.cluster/a": "x"})
    assert load_one(exported) == clean


def test_removal_needs_only_type_and_name():
    bare = core("DaemonSet", apiVersion="extensions/v1beta1")
    (document,), _ = load_manifests(None, bare, None, identity_only=True)
    assert document.body == {**bare, "apiVersion": "apps/v1"}
    assert refusal(bare) == "definition: DaemonSet a: spec is missing."


def test_string_data_wins_over_data_and_base64_is_canonical():
    secret = core("Secret", data={"a": "b2xk", "b": "YW\nJj\n"}, stringData={"a": "né"})
    assert load_one(secret) == core("Secret", data={"a": "bsOp", "b": "YWJj"})


def test_ports_always_have_a_protocol():
    ports = [{"containerPort": 53}, {"containerPort": 53, "protocol": "UDP"}]
    pod = load_one(daemonset(ports=ports))["spec"]["template"]["spec"]
    assert [port["protocol"] for port in pod["containers"][0]["ports"]] == ["TCP", "UDP"]
    assert load_one(core("Service", spec={"ports": [{"port": 1}]}))["spec"]["ports"] == [{"port": 1, "protocol": "TCP"}]


@pytest.mark.parametrize(
    ("version", "written", "meant"),
    [
        ("extensions/v1beta1", None, {"type": "OnDelete"}),
        ("extensions/v1beta1", {}, {"type": "OnDelete"}),
        ("extensions/v1beta1", {"type": "RollingUpdate"}, {"type": "RollingUpdate"}),
        ("apps/v1beta2", None, None),
    ],
)
def test_an_old_daemonset_keeps_its_strategy(version, written, meant):
    (body,), (warning,) = load(changed(daemonset(version), ("spec", "updateStrategy"), written))
    assert (body["apiVersion"], body["spec"].get("updateStrategy")) == ("apps/v1", meant)
    assert warning.startswith(f"definition: DaemonSet agent: {version} is obsolete, and was read as apps/v1")


def test_an_extensions_daemonset_takes_its_templates_labels_and_needs_no_selector():
    old = daemonset("extensions/v1beta1")
    old["spec"].update(selector=None, templateGeneration=4)
    body = load_one(old)
    assert body["metadata"]["labels"] == {"app": "agent"}
    assert set(body["spec"]) == {"template", "updateStrategy"}


@pytest.mark.parametrize(
    ("version", "meant"),
    [("v1beta1", {"kind": "User", "name": "*"}), ("v1alpha1", {"kind": "Group", "name": "system:authenticated"})],
)
def test_old_rbac_keeps_its_subjects(version, meant):
    subject = {"kind": "User", "name": "*", "apiGroup": RBAC}
    body = load_one(core("RoleBinding", apiVersion=f"{RBAC}/{version}", subjects=[subject]))
    assert (body["apiVersion"], body["subjects"]) == (f"{RBAC}/v1", [{**meant, "apiGroup": RBAC}])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"kind": "Secret"}, "definition: apiVersion is missing."),
        ([core("Secret"), 1], "definition, item 2: an object must be a mapping, but is a whole number."),
        (core("Secret", apiVersion="apps/v1/"), "apiVersion must look like"),
        (core("Secret", metadata={"generateName": "a"}), "Secret: metadata.name is missing."),
        (core("Secret", 1), "metadata.name must be text, but is a whole number. Put it in quotes."),
        (core("Secret."), "kind must be one word"),
        (core("Secret", "a/b"), "metadata.name may not"),
        (core("Secret", metadata={"name": "a", "namespace": "A b"}), "metadata.namespace must be"),
        (core("Secret", metadata={"name": "a", "labels": {"on": True}}), "labels.on must be text, but is true or"),
        (core("Secret", stringData={"pin": 271828}), "Secret a: stringData.pin must be text"),
        (core("Secret", stringData="pin=271828"), "stringData must be a mapping, but is text."),
        (core("Secret", stringData={"a": "", "pin=271828": 1}), "key 2 of stringData must be"),
        (core("Secret", data={"pin": "271828"}), "data.pin is not valid base64. Plain text goes under stringData."),
        (core("Secret", data={"pin": b"271828"}), "a value of type bytes"),
        (core("ConfigMap", data={"a": "é" * 2**19 + "."}), "1,048,577 bytes"),
        (daemonset(env=[{"name": "PIN", "value": 271828}]), "containers[0].env[0].value must be text"),
        (daemonset(env={"PIN": "271828"}), "containers[0].env must be a list, but is a mapping."),
        (daemonset(ports=[{"containerPort": "80"}]), "containerPort must be a whole number, but is text."),
        (changed(daemonset(), ("spec", "template", "spec", "containers"), []), "spec.containers is empty."),
        (changed(daemonset(), ("spec", "selector"), None), "DaemonSet agent: spec.selector is missing"),
        (changed(daemonset("apps/v1beta2"), ("spec", "selector"), {"app": "agent"}), "under its matchLabels"),
        (changed(daemonset(), ("spec", "selector", "matchLabels", "app"), "x"), "labels differ in app."),
        (changed(daemonset(), ("spec", "updateStrategy"), {"type": "onDelete"}), "must be RollingUpdate or OnDelete"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_slip_names_the_field_and_no_value(body, message):
    said = refusal(body)
    assert message in said
    assert "271828" not in said


def paths(value, path=()):
    for step, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield (*path, step)
        if isinstance(item, dict | list):
            yield from paths(item, (*path, step))


WHOLE = [
    daemonset("extensions/v1beta1", ports=[{"containerPort": 1}]),
    core("Secret", data={"a": "YQ=="}, stringData={"b": "c"}),
    core("Service", spec={"ports": [{"port": 1}]}),
    core("RoleBinding", apiVersion=f"{RBAC}/v1alpha1", subjects=[{"kind": "User", "name": "a"}]),
    core("List", items=[core("ConfigMap", data={"a": "b"}, binaryData={"c": "YQ=="})]),
    core("Template", labels={"a": "${A}"}, parameters=[{"name": "A", "value": "[1]"}], objects=[daemonset()]),
]


@pytest.mark.parametrize("wrong", [None, "", "x", "${{A}}", 1, 1.5, True, [], [None], ["x"], {}, {"x": []}], ids=repr)
def test_any_wrong_value_anywhere_gives_a_message_or_whole_objects(wrong):
    for body in WHOLE:
        for path in paths(body):
            with contextlib.suppress(UpkeepError):
                assert all(loaded["metadata"]["name"] for loaded in load(changed(body, path, wrong))[0])


JSON = st.recursive(
    st.text() | st.integers() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@given(JSON)
def test_data_and_its_json_text_load_alike(spec):
    body = core("Thing", spec=spec)
    assert load_one(body) == load_one(json.dumps(body)) == body
