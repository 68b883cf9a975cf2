import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._platforms.kubeadm import Kubeadm
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.node import verify
from support.upgrade.objects import NEW, OLD, host, node, pod


def test_a_control_plane_has_arrived_only_when_every_part_is_new_and_ready():
    api, controllers, scheduler = (pod(name, "m1", f"{name}:v{NEW}") for name in Kubeadm.components)
    assert list(verify.control_plane(host("m1"), [api, controllers, scheduler])) == []
    crashing, old = pod("kube-controller-manager", "m1", f"c:v{NEW}", "False"), pod("kube-apiserver", "m1", f"a:v{OLD}")
    assert list(verify.control_plane(host("m1"), [old, crashing])) == [
        "kube-apiserver on m1 runs a:v1.33.4",
        "kube-scheduler has no pod on m1",
        "kube-controller-manager on m1 is unhealthy (not ready)",
    ]


def test_a_ready_status_from_before_the_restart_does_not_count():
    assert list(verify.kubelet(host("w1"), node("w1"))) == ["w1 reports kubelet v1.33.4"]
    assert list(verify.kubelet(host("w1"), node("w1", NEW), since=101)) == ["w1 has sent no status since its restart"]
    assert list(verify.kubelet(host("w1"), node("w1", NEW), since=100)) == []


@pytest.mark.parametrize(
    ("starts", "after", "restarted"),
    [
        ([101, 101], 100, True),
        ([101, 100], 100, False),
        ([101, None], 100, False),
        ([101, 101], 0, False),  # the kubelet's restart was not seen
        ([], 100, False),
    ],
)
def test_a_control_plane_has_restarted_only_when_every_container_is_younger_than_the_kubelet(starts, after, restarted):
    pods = [pod("agent", "m1", "agent:1", owner="agent")]
    for name, start in zip(("kube-apiserver", "etcd"), starts, strict=False):
        state = {"running": {"startedAt": f"1970-01-01T00:01:{start - 60}Z"}} if start else {"waiting": {}}
        pods.append(pod(name, "m1", name) | {"status": {"containerStatuses": [{"state": state}]}})
    assert verify.control_plane_restarted(host("m1"), pods, after) is restarted


def test_kube_proxy_is_judged_by_its_pods_on_live_nodes():
    daemonset = {"spec": {"template": pod("", "", f"proxy:v{NEW}")}}
    pods = [pod("p", name, f"proxy:v{OLD}", owner="kube-proxy") for name in ("w1", "dead")]
    assert list(verify.kube_proxy(daemonset, pods, {"w1"}, NEW)) == ["kube-proxy on w1 runs proxy:v1.33.4"]
