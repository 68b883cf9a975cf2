import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._maintenance import eviction, taints
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.node import pending
from support.upgrade.objects import budget, node, pod, replica, workload_of

BY_BUDGET = "Cannot evict pod as it would violate the pod's disruption budget."


@pytest.mark.parametrize(
    ("pods", "replicas", "kept"),
    [
        ([replica("db-10", "w1"), replica("db-2", "w1")], 2, "db-2"),
        ([replica("a", "w1"), replica("b", "w2")], 2, None),
        ([replica("a", "w1"), replica("b", "w2", ready="False")], 2, "a"),
        ([replica("a", "w1"), replica("b", "w2", deletionTimestamp="t")], 2, "a"),
        ([replica("a", "w1")], 2, "a"),
        ([replica("a", "w1")], None, "a"),
        ([replica("a", "w1")], 1, None),
        ([replica("a", "w1", ready="False"), replica("b", "w2", ready="False")], 2, None),
    ],
)
def test_one_ready_pod_is_kept_unless_another_serves_elsewhere(pods, replicas, kept):
    leaving = [each for each in pods if each["spec"]["nodeName"] == "w1"]
    found = eviction.last_ready_pod(workload_of(*pods, replicas=replicas), leaving)
    assert (found and found["metadata"]["name"]) == kept


@pytest.mark.parametrize(
    ("budgets", "refusal", "cause"),
    [
        (["all"], BY_BUDGET, "is held by PodDisruptionBudget kube-system/all (2 healthy, 2 needed)"),
        (
            ["a", "b"],
            "This pod has more than one PodDisruptionBudget",
            "has several PodDisruptionBudgets (kube-system/a, kube-system/b), which forbids eviction",
        ),
        (["all"], "a webhook denied the request", "was not evicted (a webhook denied the request)"),
    ],
)
def test_a_refusal_is_put_down_to_a_budget_only_if_it_was_one(budgets, refusal, cause):
    assert eviction.refusal_cause(pod("web", "w1"), [budget(name) for name in budgets], refusal) == cause


def test_a_terminating_pod_names_its_finalizer():
    assert eviction.termination_cause(pod("db", "w1", finalizers=["x/y"])) == "waits for the finalizer x/y"


def test_the_soft_taint_comes_and_goes_beside_an_admins():
    own, tainted = {"key": "gpu", "effect": "NoSchedule"}, node("w1")
    tainted["spec"]["taints"] = [own]
    assert taints.with_taint(tainted, wanted=False) is None
    tainted["spec"] = taints.with_taint(tainted, wanted=True)["spec"]
    assert [taint["effect"] for taint in tainted["spec"]["taints"]] == ["NoSchedule", "PreferNoSchedule"]
    assert taints.with_taint(tainted, wanted=False) == {"metadata": {"resourceVersion": "1"}, "spec": {"taints": [own]}}


def test_hosts_without_a_plan_are_matched_to_nodes_by_name():
    hosts, nodes = ["W1.example.com", "w2", "10.0.0.1", "stranger"], {"w1", "w2.example.com", "10.0.0.2"}
    assert pending.by_name(hosts, nodes) == {"W1.example.com": "w1", "w2": "w2.example.com"}
