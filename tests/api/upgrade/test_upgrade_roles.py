"""The public roles, as a user's own playbook calls them."""

import json

import pytest

TARGET = "upkeep_kubernetes_version=1.34.3"
MARK = "upkeep.cluster/node-maintenance"


def play(hosts, *roles, **keywords):
    tasks = [{"import_role": {"name": f"upkeep.cluster.{role}"}} if isinstance(role, str) else role for role in roles]
    return {"hosts": hosts, "gather_facts": False, "tasks": tasks, **keywords}


def maintain(cluster, *tasks, arguments=()):
    (cluster.folder / "work.yml").write_text(json.dumps(tasks))
    variables = {"node_maintenance_tasks": cluster.folder / "work.yml"}
    return cluster.run([play("worker*", "node_maintenance", vars=variables)], *arguments)


def test_the_roles_upgrade_a_cluster_without_the_playbooks(cluster):
    cluster.build(workers=1, variables=[TARGET, cluster.upgradable])
    download = {"include_role": {"name": "upkeep.cluster.node_upgrade", "tasks_from": "download"}}
    unwanted = {"import_role": {"name": "upkeep.cluster.recycler"}, "when": False}

    run = cluster.run(
        [
            play("nodes", "preflight", unwanted, download, "etcd_backup"),
            play("masters", "control_plane_upgrade", serial=1),
            play("nodes", "node_upgrade"),
        ]
    ).succeeded()

    nodes = cluster.kubectl.get("nodes")["items"]
    assert [node["status"]["nodeInfo"]["kubeletVersion"] for node in nodes] == ["v1.34.3"] * 2
    assert cluster.marks_and_cordons() == ([], [])
    assert not (cluster.folder / "upkeep-reports").exists(), run.output


def test_node_upgrade_asks_for_preflight(cluster):
    cluster.build(workers=0)
    run = cluster.run([play("nodes", "node_upgrade")])
    assert run.returncode
    assert "Run the role upkeep.cluster.preflight first." in run.output


@pytest.mark.main_path
def test_maintenance_works_behind_a_cordon_and_keeps_an_admins(cluster):
    cluster.build(workers=2)
    cluster.kubectl("cordon", "worker2")
    read = [cluster.plane.bin / "kubectl", f"--kubeconfig={cluster.plane.kubeconfig}", "get", "node", "-ojson"]
    command = {"argv": [*map(str, read), "{{ inventory_hostname }}"]}
    local = {"delegate_to": "localhost", "vars": {"ansible_connection": "local"}}

    run = maintain(cluster, {"name": "Look", "command": command, **local}).succeeded()

    seen = {each["host"]: json.loads(each["stdout"]) for each in run.results if each["task"].endswith("Look")}
    assert {name: node["spec"]["unschedulable"] for name, node in seen.items()} == {"worker1": True, "worker2": True}
    mark = json.loads(seen["worker1"]["metadata"]["annotations"][MARK])
    assert mark == {"version": 1, "target": "", "cordoned": True, "finished": False}
    assert cluster.marks_and_cordons() == ([], ["worker2"])


@pytest.mark.parametrize(("ready", "state"), [("True", "schedulable again"), ("False", "still cordoned")])
def test_failed_maintenance_uncordons_a_healthy_node_only(cluster, ready, state):
    cluster.build(workers=1)
    status = {"status": {"conditions": [{"type": "Ready", "status": ready}]}}
    cluster.kubectl("patch", "node", "worker1", "--subresource=status", "-p", json.dumps(status))

    run = maintain(cluster, {"fail": {"msg": "No firmware."}})

    assert (run.returncode, run.last["msg"]) == (2, f"No firmware.\nworker1 is {state}.")
    assert cluster.marks_and_cordons() == (["worker1"], ["worker1"] * (ready == "False"))


def test_maintenance_in_check_mode_leaves_the_node_alone(cluster):
    cluster.build(workers=1)
    before = cluster.kubectl.get("nodes")["items"]
    assert maintain(cluster, {"debug": {}}, arguments=["--check"]).succeeded().changed
    assert cluster.kubectl.get("nodes")["items"] == before
