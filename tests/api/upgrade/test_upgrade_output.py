"""What an operator reads, with Ansible's default callback."""

import json

import pytest

from support import environments

TARGET = "upkeep_kubernetes_version=1.34.3"
LEFT_OUT = "were not upgraded, because --limit"


def assert_told_once_and_last(run, cause):
    assert run.returncode, run.output
    assert run.output.count(cause) == 1, run.output
    last = run.output.rpartition("PLAY RECAP")[0].rpartition("fatal: ")[2]
    assert cause in last
    assert "run the same command again" in last


@pytest.mark.main_path
def test_three_nodes_take_at_most_83_tasks_and_294_lines(cluster):
    cluster.build(workers=2, variables=[TARGET, cluster.upgradable])

    run = cluster.run("upgrade").succeeded()

    nodes = cluster.kubectl.get("nodes")["items"]
    assert [node["status"]["nodeInfo"]["kubeletVersion"] for node in nodes] == ["v1.34.3"] * 3
    assert cluster.marks_and_cordons() == ([], [])
    assert run.output.count("\nTASK [") <= 83
    assert len(run.output.splitlines()) <= 294
    assert "worker2: kubeadm upgrade node" in run.output
    assert LEFT_OUT not in run.output
    report = json.loads((cluster.folder / "upkeep-reports/latest.json").read_text())
    assert {host["name"]: ", ".join(phase["name"] for phase in host["phases"]) for host in report["hosts"]} == {
        "master1": "preflight, download, backup, recycler, control plane, drain, upgrade",
        **dict.fromkeys(["worker1", "worker2"], "preflight, download, drain, upgrade"),
        "localhost": "components",
    }


@pytest.mark.parametrize("core", ["installed", "oldest", "newest"])
def test_preflights_problems_are_told_once(cluster, core):
    cluster.build(workers=1, variables=["upkeep_kubernetes_version=1.35.0"])
    run = cluster.run("upgrade", bin_dir=None if core == "installed" else environments.bin_dir(core))
    assert_told_once_and_last(run, "Preflight found")


@pytest.mark.main_path
def test_a_nodes_failure_is_told_once(cluster):
    broken = "kubeadm upgrade node"
    cluster.build(workers=1, version="1.34.3", variables=[TARGET, cluster.upgradable, f"simulated_broken={broken}"])
    old = ["--limit=worker1", "-e", "simulated_version=1.33.4"]

    run = cluster.run("upgrade_nodes", *old)

    assert_told_once_and_last(run, "No space left on device")
    assert run.last["msg"].endswith("worker1 is schedulable again.")
    assert cluster.marks_and_cordons() == (["worker1"], [])


@pytest.mark.parametrize(
    ("playbook", "limit", "upgraded"),
    [
        ("upgrade", "worker1", False),
        ("upgrade", "worker1,localhost", True),
        ("upgrade", "OSEv3", True),
        ("upgrade_components", "worker1", True),
    ],
)
def test_under_a_limit_the_components_are_upgraded_or_said_to_be_left_out(cluster, playbook, limit, upgraded):
    cluster.build(workers=1)
    config = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "agent"}}
    rollouts = {"daemonsets_rollouts": [{"namespace": "kube-system", "definition": config}]}

    run = cluster.run(playbook, f"--limit={limit}", "-e", json.dumps(rollouts)).succeeded()

    assert ("configmap/agent" in cluster.kubectl("get", "configmaps", "-n", "kube-system", "-oname")) == upgraded
    assert " ".join(run.output.split()).count(LEFT_OUT) == (not upgraded)
