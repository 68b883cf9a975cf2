import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._platforms.versions import Version
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.command_line import Flag
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.host import KUBEADM_FLAGS, KUBELET_CONFIG
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.kubeadm_options import KubeadmOptions
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.kubelet import Kubelet
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.kubelet_unit import KubeletUnit
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight.patches import next_kubelet_config
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight.removed_apis import check_apis
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight.target import cgroups, images, settings

OFF = {"failCgroupV1": False}


def kubelet(config, *flags):
    return Kubelet(KubeletUnit("kubelet", list(flags), []), KUBELET_CONFIG, {KUBELET_CONFIG: config})


@pytest.mark.parametrize(
    ("default", "live", "shared", "ignored", "advice"),
    [
        ("", {}, {}, [], None),
        ("", {}, {"failCgroupV1": True}, [], "or set failCgroupV1 to false in the ConfigMap kubelet-config."),
        ("(default true)", OFF, {}, ["all"], "or set failCgroupV1 to false in the ConfigMap kubelet-config."),
        ("(default true)", {}, OFF, [], "or add --ignore-preflight-errors=SystemVerification"),
        ("(default true)", {}, OFF, ["systemverification"], None),
    ],
)
def test_cgroup_v1_is_judged_by_the_kubelets_default_and_its_next_config(default, live, shared, ignored, advice):
    usage = f"      --fail-cgroupv1   Refuses it. {default}\n      --fail-swap-on   Refuses that. (default true)\n"
    options = KubeadmOptions(ignored_errors=ignored)
    found = list(cgroups.check_cgroup_v1("1.35.0", usage, kubelet(live), next_kubelet_config(shared, {}), options))
    assert advice in found[0].message if advice else found == []


def test_a_flag_that_kubeadm_cleans_up_counts_only_outside_its_own_file():
    flags = [Flag("--pod-infra-container-image", "x", file) for file in (KUBEADM_FLAGS, "/etc/default/kubelet")]
    assert [each.source for each in settings.kubelet_settings(kubelet({}, *flags), None)] == ["/etc/default/kubelet"]


@pytest.mark.parametrize(
    ("image", "stored"),
    [
        ("etcd:3", "docker.io/library/etcd:3"),
        ("mirror/etcd:3", "docker.io/mirror/etcd:3"),
        ("r:5000/etcd:3", "r:5000/etcd:3"),
        ("r.test/etcd:3@sha256:ab", "r.test/etcd@sha256:ab"),
    ],
)
def test_an_image_is_looked_for_under_its_full_name(image, stored):
    assert images.full_name(image) == stored


@pytest.mark.parametrize(
    ("calls", "preferred", "blocks"),
    [
        ([("LIST", "cluster"), ("WATCH", "cluster"), ("DELETE", "namespace")], "v1beta1", []),
        ([("LIST", "cluster"), ("DELETE", "resource")], "v1beta1", [False]),
        ([("LIST", "cluster")], "v1", [False]),
        ([("WATCH", "cluster")], "v1", [True]),
    ],
)
def test_what_kubernetes_own_controllers_call_is_not_counted(calls, preferred, blocks):
    api = 'group="g",resource="things",version="v1beta1"'
    lines = [f'apiserver_requested_deprecated_apis{{removed_release="1.34",{api}}} 1']
    for verb, scope in calls:
        lines.append(f'apiserver_request_total{{scope="{scope}",verb="{verb}",{api}}} 3')
        lines.append(f'apiserver_longrunning_requests{{verb="{verb}",{api}}} {int(verb == "WATCH")}')
    found = check_apis("\n".join(lines), Version(1, 34, 0), lambda *_: preferred)
    assert [finding.blocks for finding in found] == blocks
