"""upkeep_kubernetes_via on simulated hosts, which note what is done to them."""

import json
import re
from functools import partial

import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.results import NO_OWN_FAILURE
from support import environments
from support.upgrade.simulated import plan_of

TARGET = "upkeep_kubernetes_version=1.34.3"
VIA = ["1.31.4", "1.32.3", "1.33.4"]
MASTERS = ("master1", "master2")


def control_planes(*versions):
    return [f"{master} control-plane {version}" for version in versions for master in MASTERS]


def test_a_long_way_takes_two_legs_and_each_step_has_its_backup_and_checks(cluster):
    log = cluster.folder / "checked"
    tainted = "jsonpath={range .items[*]}{.metadata.name}={.spec.taints[*].key}|{end};"
    kubectl = [str(cluster.plane.bin / "kubectl"), f"--kubeconfig={cluster.plane.kubeconfig}"]
    note = ["sh", "-c", f'"$@" >>{log}', "sh", *kubectl, "get", "nodes", "-o", tainted]
    checks = {"upkeep_health_checks": [{"command": note}]}
    cluster.build_remembering(1, 2, "1.30.3", [TARGET, f"upkeep_kubernetes_via={','.join(VIA)}"])

    planned = cluster.run("upgrade", "--check").succeeded()
    assert plan_of(planned)["worker1"] == (
        "drain; node 1.30.3 -> 1.33.4 via 1.31.4, 1.32.3 from apt; drain; node 1.33.4 -> 1.34.3 from apt"
    )
    assert "Leg 1: control planes to 1.31.4, 1.32.3, 1.33.4; then 3 nodes to 1.33.4" in planned.output
    assert cluster.changes("kubeadm") == []

    cluster.run("upgrade", "-e", json.dumps(checks), timeout=900).succeeded()

    def kubelets(version, *migrations):
        masters = [f"{master} running {version}" for master in MASTERS]
        return [*masters, *(f"worker1 migration {each}" for each in migrations), f"worker1 running {version}"]

    assert cluster.changes("control-plane", "migration", "running") == [
        *control_planes(*VIA),
        *kubelets("1.33.4", *VIA),
        *control_planes("1.34.3"),
        *kubelets("1.34.3", "1.34.3"),
    ]
    for master in MASTERS:
        backups = [line.split()[-1] for line in cluster.changes("backup") if line.startswith(master)]
        assert backups == ["1.30.3", *VIA]
    # The checks ran at first, and after each control plane and each drain. Each leg taints its nodes still to do.
    drains = ["master2 worker1", "worker1", ""]
    noted = [" ".join(re.findall(r"(\w+)=[^|]*upkeep", each)) for each in log.read_text().split(";")[:-1]]
    assert noted == [*[""] * (1 + 3 * 2), *drains, *[""] * 2, *drains]
    assert (cluster.marks_and_cordons(), cluster.tainted()) == (([], []), [])
    assert cluster.report()["outcome"] == "succeeded"


@pytest.mark.parametrize("core", ["oldest", "newest"])
def test_a_master_that_fails_stops_the_others_and_the_next_run_goes_on(cluster, core):
    cluster.build_remembering(0, 2, "1.31.4", [TARGET, "upkeep_kubernetes_via=1.32.3,1.33.4"])
    bin_dir = environments.bin_dir(core)

    failed = cluster.run("upgrade", "-e", '{"simulated_broken": "upgrade apply v1.33.4"}', bin_dir=bin_dir)

    assert failed.returncode
    assert failed.output.count("No space left on device") == 1
    assert cluster.changes("control-plane", "running") == control_planes("1.32.3")
    assert cluster.changes("kubeadm")[-1] == "master1 kubeadm 1.33.4"
    causes = {failure["host"]: failure["cause"] for failure in cluster.report()["failures"]}
    assert "No space left on device" in causes.pop("master1")
    assert set(causes.values()) <= {NO_OWN_FAILURE}

    cluster.run("upgrade", bin_dir=bin_dir, timeout=900).succeeded()
    assert cluster.changes("control-plane") == control_planes("1.32.3", "1.33.4", "1.34.3")
    assert (cluster.old_nodes(), cluster.marks_and_cordons()) == ([], ([], []))


def test_a_node_that_fails_in_the_first_leg_holds_the_control_planes_whatever_the_percentage(cluster):
    variables = ["openshift_upgrade_nodes_serial=2", "openshift_upgrade_nodes_max_fail_percentage=99"]
    variables += ["upkeep_wait_timeout=8", "[bad]", "worker2 simulated_bad_kubelets=1.33.4"]
    cluster.build_remembering(2, 1, "1.30.3", [TARGET, f"upkeep_kubernetes_via={','.join(VIA)}", *variables])

    run = cluster.run("upgrade", timeout=900)

    assert "The upgrade of worker2 was undone: it is Ready on 1.30.3" in run.output
    assert cluster.changes("control-plane")[-1] == "master1 control-plane 1.33.4"


def test_a_pause_on_the_way_ends_the_run_before_any_later_step(cluster):
    cluster.build_remembering(1, 2, "1.32.3", [TARGET, "upkeep_kubernetes_via=1.33.4", "upkeep_stop_at=1s"])
    cluster.run("upgrade").succeeded()
    assert (cluster.report()["outcome"], cluster.changes("kubeadm")) == ("paused", [])


def test_the_plan_warns_of_a_probed_pod_on_a_master_whose_kubelet_kubeadm_restarts(cluster):
    cluster.build_remembering(1, 1, "1.32.3", [TARGET, "upkeep_kubernetes_via=1.33.4"])
    kubectl = partial(cluster.kubectl, "--namespace=kube-system")
    stored = json.loads(kubectl("get", "configmap/kubeadm-config", "--output=json"))["data"]["ClusterConfiguration"]
    data = {"ClusterConfiguration": f"{stored}controlPlaneEndpoint: api.example.test\n"}
    kubectl("patch", "configmap/kubeadm-config", "--patch", json.dumps({"data": data}))
    container = {"name": "dns", "image": "dns", "readinessProbe": {"tcpSocket": {"port": 53}}}
    pod = {"spec": {"nodeName": "master1", "containers": [container]}}
    kubectl("run", "dns", "--image=dns", f"--overrides={json.dumps(pod)}")
    ready = {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}
    kubectl("patch", "pod/dns", "--subresource=status", "--patch", json.dumps(ready))

    said = " ".join(cluster.run("upgrade", "--check").succeeded().output.split())

    assert "master1: kubeadm 1.33 restarts this kubelet before its drain" in said
    assert "whatever their budget: kube-system/dns." in said
