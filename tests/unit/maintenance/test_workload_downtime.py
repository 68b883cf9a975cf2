import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._maintenance.marks import taking_pods
from support.upgrade.objects import node, replica, workload_of

PINNED = "can run on no other node"
HERE = {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["w1"]}]}]}
CLAIM = {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}


def tainted(name, effect, key="gpu"):
    return node(name) | {"spec": {"taints": [{"key": key, "effect": effect}]}}


@pytest.mark.parametrize(
    ("spec", "volume", "other", "why"),
    [
        ({}, None, node("w2"), None),
        ({"nodeSelector": {"disk": "ssd"}}, None, node("w2"), PINNED),
        (
            {"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": HERE}}},
            None,
            node("w2"),
            PINNED,
        ),
        ({}, None, node("w2", ready="False"), PINNED),
        ({}, None, node("w2", unschedulable=True), PINNED),
        ({}, None, node("w2", unschedulable=True, node={"cordoned": True}), None),
        ({}, None, tainted("w2", "NoSchedule"), PINNED),
        ({}, None, tainted("w2", "PreferNoSchedule"), None),
        ({"tolerations": [{"key": "gpu", "operator": "Exists"}]}, None, tainted("w2", "NoSchedule"), None),
        (CLAIM, {"nodeAffinity": {"required": HERE}}, node("w2"), PINNED),
        (CLAIM, {"accessModes": ["ReadWriteOnce"]}, node("w2"), "shares the claim data, which only one node can mount"),
        (CLAIM, {"accessModes": ["ReadWriteOnce", "ReadWriteMany"]}, node("w2"), None),
    ],
)
def test_two_replicas_on_one_node_go_down_only_if_neither_can_run_elsewhere(spec, volume, other, why):
    workload = workload_of(
        replica("a", "w1", spec=spec), replica("b", "w1", spec=spec), claims={"data": {"spec": volume}}
    )
    assert workload.downtime("w1", taking_pods([node("w1"), other])) == why


def test_a_pinned_pod_is_protected_while_its_peer_can_recover_on_its_own_node():
    spec = {"nodeSelector": {"disk": "ssd"}}
    workload = workload_of(replica("a", "w1", spec=spec), replica("b", "w2", "False", spec=spec))
    assert workload.downtime("w1", []) is None


def test_one_replica_goes_down():
    assert workload_of(replica("a", "w1"), replicas=1).downtime("w1", taking_pods([node("w2")])) == "has one replica"
