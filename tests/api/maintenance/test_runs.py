"""The cluster's lock, kills, the soft taint and upkeep_stop_at."""

import json
import os
import signal
import subprocess
import time

import pytest

from support import environments
from support.kubectl import wait_until
from support.upgrade.applications import budget, config_map, workload

LOCK = ("ConfigMap", "upkeep-maintenance-lock", "kube-system")


def assert_finished(cluster, shop):
    assert (cluster.old_nodes(), cluster.marks_and_cordons(), cluster.tainted()) == ([], ([], []), [])
    assert shop.api.get(*LOCK) is None


def waiting_hook(cluster):
    """The variable for a hook that leaves the file `entered`, and ends once there is a file `go`."""
    script = f"cd {cluster.folder}; touch entered; for i in $(seq 1500); do test -e go && break; sleep 0.2; done"
    task = {"shell": script, "delegate_to": "localhost", "vars": {"ansible_connection": "local"}}
    (cluster.folder / "hook.yml").write_text(json.dumps([task]))
    return f"openshift_node_upgrade_pre_hook={cluster.folder / 'hook.yml'}"


def holder_process(cluster):
    """Of the run that was started in this test's folder."""
    found = subprocess.run(["pgrep", "-f", "_upgrade.lock.holder"], capture_output=True, text=True).stdout.split()
    (own,) = (int(pid) for pid in found if os.path.realpath(f"/proc/{pid}/cwd") == str(cluster.folder))
    return own


def test_a_second_run_fails_before_any_change_while_the_first_is_in_a_long_hook(cluster, shop):
    cluster.build_with_old_workers(2, [waiting_hook(cluster)])

    with cluster.started("upgrade_nodes") as first:
        wait_until((cluster.folder / "entered").exists, "the hook", 300)
        time.sleep(16)  # longer than a lock lasts unless it is renewed
        before = shop.api.list("Node")
        second = cluster.run("upgrade_nodes", "--limit=worker2")
        assert second.returncode == 2
        assert (
            f"Another run is maintaining this cluster: the playbook upgrade_nodes, process {first.pid} on"
            in second.last["msg"]
        )
        assert (shop.api.list("Node"), cluster.tainted()) == (before, ["worker2"])
        (cluster.folder / "go").touch()
        assert first.wait(300) == 0

    assert_finished(cluster, shop)


def test_evictions_stop_with_a_killed_run_and_the_next_one_finishes(cluster, shop):
    cluster.build_with_old_workers(2, ["openshift_disable_check=disruption_budgets"])
    shop.start(workload("web", 1), workload("db", 1), budget("db", 1), on=["worker1"])

    with cluster.started("upgrade_nodes") as run:
        wait_until(lambda: shop.nodes_of("web") == ["worker2"], "the drain", 300)
        assert cluster.tainted() == ["worker2"]
        run.kill()  # and not its workers
    shop.api.delete("PodDisruptionBudget", "db", shop.name)
    wait_until(lambda: shop.api.get(*LOCK) is None, "the lock's release")
    time.sleep(3)  # a drain tries every second

    assert (shop.nodes_of("db"), cluster.tainted()) == (["worker1"], [])
    cluster.run("upgrade_nodes").succeeded()
    assert_finished(cluster, shop)


def test_the_lock_and_the_taints_of_a_dead_controller_go_with_the_next_run(cluster, shop):
    cluster.build_with_old_workers(2, [waiting_hook(cluster)])
    with cluster.started("upgrade_nodes"):
        wait_until((cluster.folder / "entered").exists, "the hook", 300)
        os.kill(holder_process(cluster), signal.SIGKILL)
    (cluster.folder / "go").touch()
    assert cluster.tainted() == ["worker2"]

    cluster.run("upgrade_nodes", "--limit=worker1").succeeded()

    assert (cluster.old_nodes(), cluster.tainted(), shop.api.get(*LOCK)) == (["worker2"], [], None)


def test_a_run_whose_lock_was_taken_over_changes_nothing_more(cluster, shop):
    cluster.build_with_old_workers(2, [waiting_hook(cluster)])
    with cluster.started("upgrade_nodes") as run:
        wait_until((cluster.folder / "entered").exists, "the hook", 300)
        shop.api.patch(*LOCK[:2], {"data": {"token": "other", "holder": "a colleague"}}, LOCK[2])
        before = shop.api.list("Node")
        (cluster.folder / "go").touch()
        assert run.wait(300) == 2

    assert "lost the cluster's lock to a colleague" in cluster.report()["failures"][0]["cause"]
    assert (shop.api.list("Node"), shop.api.get(*LOCK)["data"]["token"]) == (before, "other")


@pytest.mark.parametrize("core", ["oldest", "newest"])
def test_a_run_pauses_between_batches_and_the_same_command_goes_on(cluster, shop, core):
    cluster.build_with_old_workers(3)
    agent = json.dumps({"daemonsets_rollouts": [{"namespace": shop.name, "definition": config_map("agent")}]})
    # The time is up for the second worker alone, so that no clock decides the test.
    stop_at = json.dumps({"upkeep_stop_at": "{{ '2020-01-01T00:00Z' if inventory_hostname == 'worker2' else '2h' }}"})

    run = cluster.run("upgrade", "-e", agent, "-e", stop_at, bin_dir=environments.bin_dir(core)).succeeded()

    assert (cluster.old_nodes(), cluster.marks_and_cordons(), cluster.tainted()) == (
        ["worker2", "worker3"],
        ([], []),
        [],
    )
    assert shop.api.get("ConfigMap", "agent", shop.name) is None
    assert cluster.report()["outcome"] == "paused"
    assert "Paused before worker2: upkeep_stop_at is 2020-01-01 00:00:00 UTC" in run.output

    cluster.run("upgrade", "-e", agent, "-e", "upkeep_stop_at=2h", bin_dir=environments.bin_dir(core)).succeeded()
    assert (cluster.report()["outcome"], bool(shop.api.get("ConfigMap", "agent", shop.name))) == ("succeeded", True)
    assert_finished(cluster, shop)


def test_the_mark_that_the_first_release_left_in_a_killed_upgrade_is_understood(cluster, shop):
    cluster.build_with_old_workers(1)
    mark = '{"version": 1, "target": "1.34.3", "cordoned": true, "finished": false}'
    left = {"metadata": {"annotations": {"upkeep.cluster/node-upgrade": mark}}, "spec": {"unschedulable": True}}
    shop.api.patch("Node", "worker1", left)

    cluster.run("upgrade_nodes").succeeded()

    assert_finished(cluster, shop)
