import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.objects import Ref
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.fingerprint import (
    Fingerprint,
    digest,
    uses,
)

KEY = b"k" * 32
SETTINGS, TOKEN = Ref("v1", "ConfigMap", "settings", "ns"), Ref("v1", "Secret", "token", "ns")
VOLUME = Ref("local.storage.openshift.io/v1", "LocalVolume", "disks", "ns")
# As release 0.1.0 stores it. If this stops matching, upgrading the collection restarts every pod.
VERSION_1 = (
    '{"inputs":{"local.storage.openshift.io/v1/LocalVolume/ns/disks":"19c3e0e5609f6a7a04679152522f3f4f",'
    '"v1/ConfigMap/ns/settings":"6330fe42e1d3a480b538725b2affa417",'
    '"v1/Secret/ns/token":"071f066592885595cb67375f6f8cf01f"},"key":"5e318f8c","version":1}'
)


def obj(ref, **fields):
    metadata = {"name": ref.name, "namespace": ref.namespace, **fields.pop("metadata", {})}
    return {"apiVersion": ref.api_version, "kind": ref.kind, "metadata": metadata, **fields}


def daemonset(fingerprint=None, **pod_spec):
    metadata = {"annotations": {"upkeep.cluster/fingerprint": fingerprint}}
    return obj(Ref("apps/v1", "DaemonSet", "agent", "ns"), metadata=metadata, spec={"template": {"spec": pod_spec}})


INPUTS = {
    SETTINGS: obj(SETTINGS, data={"b": "é", "a": "1"}),
    TOKEN: obj(TOKEN, data={"t": "c2VjcmV0"}, type="Opaque"),
    VOLUME: obj(VOLUME, spec={"logLevel": "Normal"}),
}


def test_version_1_is_written_and_read_unchanged():
    assert Fingerprint(key=KEY).at_start(INPUTS, rolling=True).text == VERSION_1
    recorded = Fingerprint.read(daemonset(VERSION_1), KEY)
    assert (recorded.inputs.keys(), recorded.changed(INPUTS)) == (INPUTS.keys(), [])


def test_a_newer_version_is_refused_and_a_mangled_one_is_a_new_baseline():
    with pytest.raises(UpkeepError, match="version 2"):
        Fingerprint.read(daemonset('{"version":2}'), KEY)
    assert Fingerprint.read(daemonset("{oops"), KEY).inputs == {}


@pytest.mark.parametrize(
    ("now", "changed"),
    [
        ({SETTINGS: obj(SETTINGS, data={"a": "1", "b": "é"}, immutable=True, metadata={"labels": {"x": "y"}})}, []),
        ({VOLUME: obj(VOLUME, spec={"logLevel": "Normal"}, status={"ready": 1})}, []),
        ({SETTINGS: obj(SETTINGS, data={"a": "2", "b": "é"})}, [SETTINGS]),
        ({SETTINGS: {**INPUTS[SETTINGS], "binaryData": {"c": "AA=="}}}, [SETTINGS]),
        ({TOKEN: None}, [TOKEN]),
        ({SETTINGS._replace(name="new-trigger"): obj(SETTINGS, data={"a": "1"})}, []),
    ],
)
def test_only_content_counts(now, changed):
    assert Fingerprint.read(daemonset(VERSION_1), KEY).changed(now) == changed


def test_absent_is_not_empty():
    assert digest(None) != digest(obj(SETTINGS)) == digest(obj(SETTINGS, data={}))


def test_a_secret_cannot_be_guessed_without_the_key_and_a_lost_key_restarts_nothing():
    assert digest(INPUTS[TOKEN]) not in VERSION_1
    assert Fingerprint.read(daemonset(VERSION_1), b"another").changed(INPUTS) == []


def test_at_first_contact_only_this_runs_change_counts():
    assert Fingerprint(key=KEY).changed(INPUTS, {SETTINGS: obj(SETTINGS, data={"a": "0"})}) == [SETTINGS]


def test_a_secret_that_the_cluster_fills_in_is_recorded_once_the_pods_are_ready():
    started = Fingerprint(key=KEY).at_start({TOKEN: None}, rolling=True)
    filled = {TOKEN: INPUTS[TOKEN]}
    assert started.changed(filled) == started.once_ready(filled).changed(filled) == []
    assert started.once_ready(filled).changed({TOKEN: obj(TOKEN, data={"t": "b3RoZXI="})}) == [TOKEN]


def test_an_omitted_trigger_is_remembered_until_the_pods_roll():
    recorded, fewer = Fingerprint.read(daemonset(VERSION_1), KEY), {SETTINGS: INPUTS[SETTINGS]}
    assert recorded.at_start(fewer, rolling=False).text == VERSION_1
    assert list(recorded.at_start(fewer, rolling=True).inputs) == [SETTINGS]


def test_every_way_to_name_config_is_found_and_pull_secrets_are_not():
    container = {
        "env": [{"valueFrom": {"configMapKeyRef": {"name": "c3"}}}, {"valueFrom": {"secretKeyRef": {"name": "s3"}}}],
        "envFrom": [{"configMapRef": {"name": "c4", "optional": True}}, {"secretRef": {"name": "s4"}}],
    }
    volumes = [
        {"configMap": {"name": "c1"}},
        {"secret": {"secretName": "s1"}},
        {"projected": {"sources": [{"configMap": {"name": "c2"}}, {"secret": {"name": "s2"}}]}},
        {"csi": {"nodePublishSecretRef": {"name": "s5"}}},
        {"rbd": {"secretRef": {"name": "s6"}}},
        {"configMap": {"name": "c1", "optional": True}},
    ]
    found = uses(daemonset(volumes=volumes, initContainers=[container], imagePullSecrets=[{"name": "pull"}]))
    assert sorted(use.ref.name for use in found) == ["c1", "c2", "c3", "c4", "s1", "s2", "s3", "s4", "s5", "s6"]
    assert all(use.ref.kind[0].lower() == use.ref.name[0] for use in found)
    assert [use.ref.name for use in found if use.optional] == ["c4"]
