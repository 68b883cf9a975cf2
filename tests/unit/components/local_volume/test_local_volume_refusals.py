"""What the local_volume role refuses, and the near misses that it must not."""

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._pods.pod import Node
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.local_volume import objects, refusals
from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.local_volume.resource import LocalVolume
from support.components import local_volume, node, on_nodes, persistent_volume

BY_ID = "/dev/disk/by-id/ata-1"


def volume(classes, name="disks", nodes=None):
    placement = {"nodeSelector": on_nodes(*nodes)} if nodes else {}
    return LocalVolume.of(local_volume(name, classes, namespace="ns", **placement))


def cluster(*installed, volumes=(), **fields):
    classes = [obj for one in installed for obj in objects.storage_classes(one, [])]
    return refusals.Cluster(
        nodes=[Node.of(node("n1")), Node.of(node("n2"))],
        resources=list(installed),
        persistent_volumes=list(volumes),
        **{"storage_classes": classes, **fields},
    )


A_SDB = volume({"a": ["/dev/sdb"]})
PV_A_SDB = persistent_volume("pv1", "a", "sdb", "n1")

REFUSED = {
    "one device in two classes": (
        [volume({"a": ["/dev/sdb"], "b": ["/dev//sdb"]})],
        cluster(),
        "puts /dev/sdb in both class a and class b",
    ),
    "one device in two resources": (
        [volume({"a": ["/dev/sdb"]}, nodes=["n1", "n2"]), volume({"b": ["/dev/sdb"]}, "more", ["n2"])],
        cluster(),
        "class b of LocalVolume ns/more, on n2",
    ),
    "a device of a resource that is not listed": (
        [volume({"b": ["/dev/sdb"]}, "more")],
        cluster(A_SDB),
        "/dev/sdb is in both",
    ),
    "one device on nodes yet to join": (
        [volume({"a": ["/dev/sdb"]}, nodes=["n9"]), volume({"b": ["/dev/sdb"]}, "more", ["n9"])],
        cluster(),
        "on the same nodes",
    ),
    "one class in two resources": ([volume({"a": ["/dev/sdc"]}, "more")], cluster(A_SDB), "Class a is in both"),
    "a class of another provisioner": (
        [A_SDB],
        cluster(storage_classes=[{"metadata": {"name": "a"}, "provisioner": "ebs.csi.aws.com"}]),
        "belongs to provisioner ebs.csi.aws.com",
    ),
    "a renamed class with volumes": (
        [volume({"b": ["/dev/sdb"]})],
        cluster(A_SDB, volumes=[PV_A_SDB]),
        "renames or drops class a, which still has volumes (pv1)",
    ),
    "a dropped class that an admin made": (
        [volume({"b": ["/dev/sdc"]})],
        cluster(A_SDB, volumes=[PV_A_SDB], storage_classes=[]),
        "renames or drops class a",
    ),
    "a device that keeps a volume of a removed resource": (
        [volume({"b": ["/dev/sdb"]}, "more")],
        cluster(volumes=[PV_A_SDB]),
        "may still hold volumes of another class (pv1)",
    ),
    "a device moved by its id": (
        [volume({"a": ["/dev/sdz"], "b": [BY_ID]})],
        cluster(volume({"a": [BY_ID]}), volumes=[PV_A_SDB]),
        "may still hold volumes of another class (pv1)",
    ),
}

ALLOWED = {
    "no change": ([A_SDB], cluster(A_SDB, volumes=[PV_A_SDB])),
    "a further class": ([volume({"a": ["/dev/sdb"], "b": [BY_ID]})], cluster(A_SDB, volumes=[PV_A_SDB])),
    "a renamed class without volumes": ([volume({"b": ["/dev/sdb"]})], cluster(A_SDB)),
    "one path on different nodes": (
        [volume({"a": ["/dev/sdb"]}, nodes=["n1"]), volume({"b": ["/dev/sdb"]}, "more", ["n2"])],
        cluster(volumes=[PV_A_SDB]),
    ),
    "a moved device that holds no volume": (
        [volume({"a": ["/dev/sdb"], "b": ["/dev/sdc"]})],
        cluster(volume({"a": ["/dev/sdb", "/dev/sdc"]}), volumes=[PV_A_SDB]),
    ),
    "installing again over kept volumes": ([A_SDB], cluster(volumes=[PV_A_SDB])),
}


@pytest.mark.parametrize(("volumes", "state", "message"), REFUSED.values(), ids=REFUSED)
def test_refused(volumes, state, message):
    (problem,) = refusals.to_install(volumes, state)
    assert message in problem


@pytest.mark.parametrize(("volumes", "state"), ALLOWED.values(), ids=ALLOWED)
def test_allowed(volumes, state):
    assert refusals.to_install(volumes, state) == []


def owned(kind):
    owner = {"kind": "LocalVolume", "name": "disks", "controller": True}
    return {"kind": kind, "metadata": {"name": "x", "ownerReferences": [owner]}}


FINALIZED = volume({"a": ["/dev/sdb"]})
FINALIZED.body["metadata"]["finalizers"] = ["storage.openshift.com/local-volume-protection"]
OPERATOR = {"kind": "Deployment", "metadata": {"name": "local-storage-operator", "namespace": "ns"}}


@pytest.mark.parametrize("check", [refusals.to_install, refusals.to_remove])
@pytest.mark.parametrize(
    ("state", "sign"),
    [
        (cluster(workloads=[owned("DaemonSet")]), "DaemonSet x is owned by LocalVolume disks"),
        (cluster(workloads=[owned("ConfigMap")]), "ConfigMap x is owned by LocalVolume disks"),
        (cluster(workloads=[OPERATOR]), "Deployment local-storage-operator is in namespace ns"),
        (cluster(FINALIZED), "LocalVolume disks has the operator's finalizer"),
    ],
)
def test_the_operators_objects_are_neither_changed_nor_removed(check, state, sign):
    (problem,) = check([A_SDB], state)
    assert sign in problem


def test_a_message_stays_short_with_many_volumes():
    volumes = [persistent_volume(f"pv{i}", "a", "sdb", "n1") for i in range(1000)]
    (problem,) = refusals.to_install([volume({"b": ["/dev/sdb"]})], cluster(A_SDB, volumes=volumes))
    assert "(pv0, pv1, pv2 and 997 more)" in problem
