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
        (POD + "metadata: {annotations: {scrape: a, upkeep.cluster/restarted-at: b}}\n", ["annotation scrape"]),
    ],
)
def test_edits_are_named_without_their_values(live, dropped):
    assert hand_edits.compare(*map(yaml.safe_load, (live, POD, POD))) == (dropped, [])


PROBE, FLAG = "    livenessProbe: {httpGet: {path: /%s}}\n", "    - --%s\n"


@pytest.mark.parametrize(
    ("live", "patched", "plain", "other_kubeadm", "blocks"),
    [
        (FLAG % "b", "", "", "1.34.3", [True]),
        (PROBE % "old", PROBE % "new", PROBE % "new", None, [True]),
        (PROBE % "old", PROBE % "new", PROBE % "new", "1.34.3", [False]),
        (FLAG % "experimental-x-y=true", *[FLAG % "feature-gates=XY=true"] * 2, "1.34.3", [False]),
        (FLAG % "experimental-x=1", *[FLAG % "experimental-x=2"] * 2, "1.34.3", [True]),
        (FLAG % "b=1", FLAG % "b=2", "", None, [False]),
        ("", FLAG % "b", "", None, []),
        ("", FLAG % "b", FLAG % "b", None, [False]),
        ("", FLAG % "b", FLAG % "b", "1.34.3", []),
    ],
)
def test_a_difference_only_warns_where_it_need_not_be_an_edit(live, patched, plain, other_kubeadm, blocks):
    pods = [yaml.safe_load(POD + more) for more in (live, patched, plain)]
    edits = hand_edits.compare(*pods, same_kubeadm=not other_kubeadm)
    found = hand_edits.check_static_pod("etcd.yaml", edits, is_rewritten=True, other_kubeadm=other_kubeadm)
    assert [finding.blocks for finding in found] == blocks


def test_an_edit_of_a_file_that_stays_only_warns():
    edits = hand_edits.Edits(["--a"], ["--b"])
    (finding,) = hand_edits.check_static_pod("etcd.yaml", edits, is_rewritten=False, other_kubeadm=None)
    assert (finding.blocks, "edits to --a," in finding.message) == (False, True)


def test_a_patch_of_the_kubelet_excuses_only_what_it_sets():
    live = {"failSwapOn": False, "resolvConf": "/x", "syncFrequency": "5m0s", "maxPods": 9, "podPidsLimit": 7}
    live |= {"clusterDNS": ["a", "b"], "featureGates": {"Gone": True}, "fileCheckFrequency": "0s"}
    patches = {
        "/p/kubeletconfiguration+merge.yaml": "syncFrequency: 5m\n---\npodPidsLimit: 8",
        "/p/kubeletconfiguration1+json.json": '[{"op": "add", "path": "/clusterDNS/-", "value": "b"}]',
        "/p/kubeletconfiguration.yaml.bak": "failSwapOn: false",
    }
    (finding,) = hand_edits.check_kubelet(hand_edits.unexplained(live, patches, ["Gone"]), {"maxPods": 9})
    assert "edits to failSwapOn in" in finding.message
    (finding,) = hand_edits.check_patched_kubelet(live, patches)
    assert (finding.blocks, "change podPidsLimit in" in finding.message) == (False, True)


def test_patches_add_and_remove_the_kubelets_gates():
    merge, steps = "/p/kubeletconfiguration0.yaml", "/p/kubeletconfiguration1+json.yaml"
    patches = {merge: "featureGates: {A: null, D: true}", steps: "[{op: remove, path: /featureGates/B}]"}
    assert next_kubelet_config({"featureGates": dict.fromkeys("ABC", False)}, patches) == {
        "featureGates.C": (False, SHARED),
        "featureGates.D": (True, merge),
    }
