"""Which LocalVolumes are accepted, and which objects they become."""

import pytest
import yaml

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.local_volume import objects, resource
from support.components import local_volume, on_nodes

IMAGES = {"provisioner": "p:1", "diskmaker": "d:1"}


def read_one(body, **options):
    (volume,) = resource.read([body], "local-storage", **options)
    return volume


def with_entry(**fields):
    return local_volume(storageClassDevices=[{"storageClassName": "a", "devicePaths": ["/dev/sdb"], **fields}])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (local_volume() | {"kind": "ConfigMap"}, "entry 1: expected a LocalVolume"),
        (local_volume("Fast"), "the name 'Fast' must be"),
        (local_volume("x" * 39), "at most 38"),
        (local_volume(namespace="a.b"), "'a.b' is no valid namespace"),
        (local_volume() | {"spec": None}, "spec must be a mapping"),
        (local_volume(storageClassDevices=[]), "spec.storageClassDevices is missing or empty"),
        (local_volume(storageClassDevices=["a"]), "spec.storageClassDevices[0] must be a mapping"),
        (local_volume(toleration=[]), "spec has no field toleration"),
        (local_volume(tolerations=["x"]), "each of spec.tolerations must be a mapping"),
        (local_volume(managementState="managed"), "must be one of Managed"),
        (local_volume(nodeSelector={"disk": "ssd"}), "it is not a map of labels"),
        (local_volume(nodeSelector={"nodeSelectorTerms": []}), "needs nodeSelectorTerms"),
        (local_volume(nodeSelector={"nodeSelectorTerms": [{"matchLabels": {}}]}), "needs nodeSelectorTerms"),
        (with_entry(devicePaths="/dev/sdb"), "devicePaths must be a list"),
        (with_entry(devicePaths=["sdb"]), "'sdb' is not a path under /dev"),
        (with_entry(devicePaths=["/dev/../etc"]), "is not a path under /dev"),
        (with_entry(devicePaths=["/dev/sdb "]), "is not a path under /dev"),
        (with_entry(storageClassName="../a"), "no valid StorageClass name"),
        (with_entry(volumeMode="block"), "must be one of Filesystem, Block, not 'block'"),
        (with_entry(fstype="xfs"), "has no field fstype"),
        (
            local_volume(storageClassDevices=[{"storageClassName": "a", "devicePaths": [f"/dev/sd{x}"]} for x in "bc"]),
            "class a is listed more than once",
        ),
    ],
)
def test_a_bad_resource_is_refused_with_its_cause(body, message):
    with pytest.raises(UpkeepError) as error:
        read_one(body)
    assert message in str(error.value)


def test_every_fault_is_reported_at_once():
    with pytest.raises(UpkeepError) as error:
        resource.read([local_volume("A"), local_volume(logLevel="Loud"), local_volume()], "ns")
    assert [word in str(error.value) for word in ("entry 1", "Loud", "more than once")] == [True] * 3


def test_removal_needs_only_a_name():
    body = local_volume()
    del body["spec"]
    assert read_one(body, names_only=True).key == ("local-storage", "disks")


def test_an_exported_resource_equals_a_written_one():
    exported = local_volume(namespace="local-storage") | {"status": {"observedGeneration": 3}}
    exported["metadata"] |= {"uid": "u", "resourceVersion": "7", "finalizers": ["x"]}
    assert read_one(exported) == read_one(local_volume())


def test_the_config_maps_hold_what_the_programs_read():
    volume = read_one(with_entry(devicePaths=["/dev/sdb", "/dev//sdb/", "/dev/sdc"], fsType="xfs"))
    provisioner, diskmaker = (
        {key: yaml.safe_load(text) for key, text in obj["data"].items()} for obj in objects.config_maps(volume, "u-1")
    )
    assert provisioner == {
        "storageClassMap": {
            "a": {"hostDir": "/mnt/local-storage/a", "mountDir": "/mnt/local-storage/a", "fsType": "xfs"}
        },
        "labelsForPV": {
            "storage.openshift.com/local-volume-owner-name": "disks",
            "storage.openshift.com/local-volume-owner-namespace": "local-storage",
        },
    }
    assert diskmaker["diskMakerConfig"] == {
        "disks": {"a": {"devicePaths": ["/dev/sdb", "/dev/sdc"]}},
        "ownerName": "disks",
        "ownerNamespace": "local-storage",
        "ownerKind": "LocalVolume",
        "ownerUID": "u-1",
        "OwnerAPIVersion": "local.storage.openshift.io/v1",
    }


@pytest.mark.parametrize("name", ["on", "123", "1e3", "0o7", "y", "null"])
def test_a_name_that_a_yaml_reader_could_take_for_something_else_is_quoted(name):
    volume = read_one(local_volume(name, {name: ["/dev/sdb"]}))
    config = objects.config_maps(volume, "")[1]["data"]["diskMakerConfig"]
    assert f'"{name}":' in config
    assert f': "{name}"' in config


def test_both_daemonsets_get_the_selector_and_tolerations():
    selector, tolerations = on_nodes("a"), [{"operator": "Exists"}]
    daemonsets = objects.daemonsets(read_one(local_volume(nodeSelector=selector, tolerations=tolerations)), IMAGES)
    pods = [obj["spec"]["template"]["spec"] for obj in daemonsets]
    assert [pod["containers"][0]["image"] for pod in pods] == ["p:1", "d:1"]
    for pod in pods:
        assert pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"] == selector
        assert pod["tolerations"] == tolerations


def test_two_namespaces_share_no_object():
    first, second = ({str(obj["metadata"]) for obj in objects.access(name)} for name in ("one", "two"))
    assert first.isdisjoint(second)


def test_an_admins_class_is_left_alone_and_ours_keeps_its_policy():
    volume = read_one(local_volume(classes={"new": ["/dev/a"], "admins": ["/dev/b"], "ours": ["/dev/c"]}))
    ours = objects.storage_classes(volume, [])[2] | {"reclaimPolicy": "Retain"}
    classes = objects.storage_classes(volume, [{"metadata": {"name": "admins"}}, ours])
    assert {obj["metadata"]["name"]: obj["reclaimPolicy"] for obj in classes} == {"new": "Delete", "ours": "Retain"}
