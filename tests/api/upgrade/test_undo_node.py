"""Which failures undo a node. The hosts are simulated: tests/api/host/ and tests/long/ have real ones."""

import json

import pytest

OLD, NEW = "1.33.4", "1.34.3"


@pytest.fixture
def upgrade(cluster):
    variables = [f"upkeep_kubernetes_version={NEW}", "upkeep_wait_timeout=1", cluster.upgradable]
    cluster.build(workers=1, version=NEW, variables=variables)
    status = json.dumps({"status": {"nodeInfo": {"kubeletVersion": f"v{OLD}"}}})
    cluster.kubectl("patch", "node", "worker1", "--subresource=status", "--patch", status)

    def upgrade(**variables):
        given = json.dumps({"simulated_version": OLD, **variables})
        return cluster.run("upgrade_nodes", "--limit=worker1", "-e", given)

    return upgrade


def state(cluster):
    """The worker's version, whether it is cordoned, and its record's stage."""
    node, record = cluster.kubectl.get("node", "worker1"), cluster.folder / "worker1.record"
    stage = json.loads(record.read_text())["stage"] if record.exists() else None
    return node["status"]["nodeInfo"]["kubeletVersion"][1:], node["spec"].get("unschedulable", False), stage


def test_a_node_that_is_not_ready_is_undone_and_the_same_command_finishes(cluster, upgrade):
    run = upgrade(simulated_bad_kubelets=NEW)

    assert state(cluster) == (OLD, False, "restored")
    said = run.last["msg"]
    assert said.index("worker1 is not Ready") < said.index("panic: {{ simulated }}") < said.index(f"Ready on {OLD}")

    upgrade().succeeded()
    assert state(cluster) == (NEW, False, None)


def test_a_ready_node_whose_kubelet_keeps_exiting_is_undone(cluster, upgrade):
    said = upgrade(simulated_crashes="yes").last["msg"]

    assert state(cluster) == (OLD, False, "restored")
    assert "the kubelet on worker1 does not stay running" in said


@pytest.mark.parametrize(
    ("fault", "left"),
    [
        ({"simulated_bad_kubelets": f"{NEW} {OLD}"}, (OLD, True, "restored")),
        ({"simulated_bad_kubelets": NEW, "simulated_broken": "systemctl start kubelet"}, (NEW, True, "changing")),
    ],
)
def test_a_node_stays_cordoned_if_the_way_back_fails(cluster, upgrade, fault, left):
    said = upgrade(**fault).last["msg"]

    assert state(cluster) == left
    assert "The way back failed too" in said
    assert "was undone" not in said


def test_a_failed_hook_on_a_healthy_node_undoes_nothing(cluster, upgrade):
    hook = cluster.folder / "hook.yml"
    hook.write_text("- fail: {msg: The firmware is missing.}")

    said = upgrade(openshift_node_upgrade_hook=str(hook)).last["msg"]

    assert state(cluster) == (NEW, False, "installed")
    assert "The firmware is missing." in said


def test_a_host_that_is_lost_does_not_hide_the_first_failure(cluster, upgrade):
    hook = cluster.folder / "hook.yml"
    hook.write_text("- set_fact: {ansible_host: down}\n- fail: {msg: The firmware is missing.}")

    said = upgrade(openshift_node_upgrade_hook=str(hook)).last["msg"]

    assert state(cluster) == (NEW, True, "installed")
    assert "The firmware is missing.\nNothing could be undone: no route to host" in said
