import pytest
import yaml

from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight import hand_edits
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight.patches import (
    SHARED,
    next_kubelet_config,
)

POD = "spec:\n  containers:\n  - command:\n    - api\n    - --a=1\n    - --feature-gates=A=true,B=true\n"


@pytest.mark.parametrize(
    ("live", "dropped"),
    [
        (POD.replace("--a=1", "'--a'  # mine\n    - '1'").replace("A=true,B=true", "B=true,A=true"), []),
        (POD + "    - --pv-recycler-pod-template-filepath-nfs=/etc/kubernetes/recycler/recycler_pod.yaml\n", []),
        (POD + "    - --initial-cluster-state=existing\n", []),
        (POD.replace("--a=1", "--a=2"), ["--a"]),
        (POD.replace("--a=1", "--a=0\n    - --a=1"), ["--a"]),
        (POD.replace("B=true", "B=true,C=true"), ["--feature-gates C"]),
        (POD + "    env: [{name: TOKEN, value: hunter2}]\n", ["variable TOKEN"]),
        (POD + "    resources: {limits: {memory: 1Gi}}\n", ["resources.limits.memory"]),
        (POD + "  volumes: [{name: audit}]\n", ["volume audit"]),
    ],
)
def test_edits_are_named_without_their_values(live, dropped):
    assert hand_edits.edits(yaml.safe_load(live), [yaml.safe_load(POD)]) == dropped


@pytest.mark.parametrize(
    ("dropped", "rewritten", "other", "blocks"),
    [
        ("--a", True, None, True),
        ("--a", True, "1.34.3", True),
        ("--a", False, None, False),
        ("livenessProbe.httpGet.path", True, None, True),
        ("livenessProbe.httpGet.path", True, "1.34.3", False),
    ],
)
def test_an_edit_blocks_where_it_would_be_lost(dropped, rewritten, other, blocks):
    (finding,) = hand_edits.check_static_pod("etcd.yaml", [dropped], is_rewritten=rewritten, other_kubeadm=other)
    assert (finding.blocks, dropped in finding.message) == (blocks, True)


def test_a_patch_of_the_kubelet_excuses_only_what_it_sets():
    live = {"failSwapOn": False, "resolvConf": "/x", "syncFrequency": "5m0s", "maxPods": 9, "podPidsLimit": 7}
    live |= {"clusterDNS": ["a", "b"], "featureGates": {"Gone": True}, "fileCheckFrequency": "0s"}
    patches = {
        "/p/kubeletconfiguration+merge.yaml": "syncFrequency: 5m\n---\npodPidsLimit: 8",
        "/p/kubeletconfiguration1+json.json": '[{"op": "add", "path": "/clusterDNS/-", "value": "b"}]',
        "/p/kubeletconfiguration.yaml.bak": "failSwapOn: false",
    }
    (finding,) = hand_edits.check_kubelet(hand_edits.unexplained(live, patches, ["Gone"]), {"maxPods": 9})
    assert "edits to failSwapOn, podPidsLimit in" in finding.message


def test_patches_add_and_remove_the_kubelets_gates():
    merge, steps = "/p/kubeletconfiguration0.yaml", "/p/kubeletconfiguration1+json.yaml"
    patches = {merge: "featureGates: {A: null, D: true}", steps: "[{op: remove, path: /featureGates/B}]"}
    assert next_kubelet_config({"featureGates": dict.fromkeys("ABC", False)}, patches) == {
        "featureGates.C": (False, SHARED),
        "featureGates.D": (True, merge),
    }
