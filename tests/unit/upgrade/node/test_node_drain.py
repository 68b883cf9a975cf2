from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.node import drain
from support.upgrade.objects import budget, pod


def test_a_drain_is_always_bounded_and_says_what_held_it():
    assert "--timeout=1s" in drain.drain_command("kubeadm", "w1", 0.2)
    pods = [pod("web", "w1"), pod("cni", "w1", owner="cni"), pod("db", "w1", deletionTimestamp="t", finalizers=["x/y"])]
    assert drain.obstacles(pods, [budget("all")]) == [
        "pod kube-system/web is held by PodDisruptionBudget kube-system/all (2 healthy, 2 needed)",
        "pod kube-system/db waits for the finalizer x/y",
    ]
