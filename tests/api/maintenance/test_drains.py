"""What an upgrade does to the applications, as a watcher of their pods sees it."""

import json
import threading

import pytest

from support.kubectl import wait_until
from support.upgrade.applications import HOSTNAME, SAYS, apart, budget, config_map, workload

ON_FIRST = {"nodeSelector": {HOSTNAME: "worker1"}}
SCRATCH = {"volumes": [{"name": "scratch", "emptyDir": {}}]}


def failure(run):
    assert run.returncode == 2, run.output
    return run.last["msg"]


def assert_finished(cluster):
    assert (cluster.old_nodes(), cluster.marks_and_cordons(), cluster.tainted()) == ([], ([], []), [])


def deleting_pods(cluster, shop):
    """A task file."""
    kubectl = [str(cluster.plane.bin / "kubectl"), f"--kubeconfig={cluster.plane.kubeconfig}"]
    command = {"argv": [*kubectl, "delete", "pods", "--all", "-n", shop.name]}
    tasks = [{"command": command, "delegate_to": "localhost", "vars": {"ansible_connection": "local"}}]
    (cluster.folder / "work.yml").write_text(json.dumps(tasks))
    return cluster.folder / "work.yml"


def bare_pod():
    spec = {"containers": [{"name": "main", "image": "example.test/app:1"}], **ON_FIRST, **SCRATCH}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "bare"}, "spec": spec}


@pytest.mark.main_path
def test_replicas_without_a_budget_stay_up_and_the_plan_names_what_does_not(cluster, shop):
    cluster.build_with_old_workers(2, ["openshift_upgrade_nodes_serial=100%"])
    web, db = workload("web", 3, starts_in=2), workload("db", 2, "StatefulSet")
    shop.start(web, db, workload("single", 1), workload("pinned", 2, **ON_FIRST), bare_pod(), on=["worker1"])

    with shop.watched() as ready:
        run = cluster.run("upgrade_nodes").succeeded()

    assert {app: ready.fewest[app] for app in ("web", "db", "single", "pinned")} == {
        "web": 1,
        "db": 1,
        "single": 0,
        "pinned": 0,
    }
    assert ready.now == {"web": 3, "db": 2, "single": 1, "pinned": 2}
    assert_finished(cluster)
    plan = cluster.report()["plan"]
    assert plan["batches"] == [["worker1"], ["worker2"]]
    first = plan["drains"][0]
    assert (len(first["evicted"]), first["lost_pods"], first["lost_data"]) == (
        9,
        [f"{shop.name}/bare"],
        [f"{shop.name}/bare:scratch"],
    )
    down = [f"Deployment {shop.name}/pinned can run on no other node", f"Deployment {shop.name}/single has one replica"]
    assert first["down"] == down
    assert f"worker1 has these down meanwhile: {', '.join(down)}" in run.output
    assert down[0] in (cluster.folder / "upkeep-reports/latest.html").read_text()


def test_check_mode_shows_the_drains_and_writes_nothing(cluster, shop):
    cluster.build_with_old_workers(2, ["upkeep_stop_at=1s"])
    shop.start(bare_pod())
    before = [shop.api.list(kind) for kind in ("Node", "Pod", "ConfigMap")]

    run = cluster.run("upgrade_nodes", "--check").succeeded()

    assert f"worker1 loses pods that have no controller: {shop.name}/bare" in run.output
    assert f"worker1 loses emptyDir data: {shop.name}/bare:scratch" in run.output
    assert [shop.api.list(kind) for kind in ("Node", "Pod", "ConfigMap")] == before


def test_a_workload_that_cannot_start_again_stops_every_run_until_it_is_mended(cluster, shop):
    cluster.build_with_old_workers(2)
    shop.start(config_map("gone"), workload("fragile", 2, needs="gone", **apart("fragile")))
    assert shop.nodes_of("fragile") == ["worker1", "worker2"]
    shop.api.delete("ConfigMap", "gone", shop.name)

    with shop.watched() as ready:
        # Not even a run that leaves the first node out excuses what its drain broke.
        for arguments in ([], ["-e", "upkeep_wait_timeout=1"], ["-e", "upkeep_wait_timeout=1", "--limit=worker2"]):
            message = failure(cluster.run("upgrade_nodes", *arguments))
            assert f"Deployment {shop.name}/fragile has 1 of 2 pods ready" in message
            assert 'configmap "gone" not found' in message
            assert (cluster.old_nodes(), cluster.marks_and_cordons()[1], cluster.tainted()) == (["worker2"], [], [])

        shop.api.create(config_map("gone"), shop.name)
        run = cluster.run("upgrade_nodes").succeeded()

    assert "worker1: kubeadm upgrade node" not in run.output
    assert (ready.fewest["fragile"], ready.now["fragile"]) == (1, 2)
    assert_finished(cluster)


def test_the_last_ready_pod_stays_while_its_successor_crashes_unless_the_workload_is_ignored(cluster, shop):
    cluster.build_with_old_workers(2)
    shop.start(
        config_map("gone"), workload("api", 2, needs="gone", annotations={SAYS: "password hunter2"}), on=["worker1"]
    )
    shop.api.delete("ConfigMap", "gone", shop.name)

    run = cluster.run("upgrade_nodes", "-vvv")

    assert f"is the last ready pod of Deployment {shop.name}/api, and pod api-" in failure(run)
    assert 'on worker2 keeps crashing (container "main", exit 3' in failure(run)
    assert "hunter2" not in run.output + json.dumps(cluster.report())
    assert (shop.nodes_of("api"), cluster.marks_and_cordons()[1]) == (["worker1"], [])

    cluster.run("upgrade_nodes", "-e", "upkeep_ignore_workloads=shop-*/a*").succeeded()
    assert shop.nodes_of("api") == []
    assert_finished(cluster)


def test_what_was_unwell_before_is_excused_and_named(cluster, shop):
    cluster.build_with_old_workers(2)
    shop.api.create(workload("broken", 2, needs="never"), shop.name)
    wait_until(lambda: sum("nodeName" in pod["spec"] for pod in shop.pods()) == 2, "its pods")

    run = cluster.run("upgrade_nodes").succeeded()

    assert f"so excused: Deployment {shop.name}/broken has 0 of 2 pods ready" in " ".join(run.output.split())
    assert_finished(cluster)


def test_what_breaks_while_an_earlier_node_is_upgraded_is_not_excused(cluster, shop):
    cluster.build_with_old_workers(2, [f"openshift_node_upgrade_pre_hook={deleting_pods(cluster, shop)}"])
    shop.start(config_map("gone"), workload("api", 1, needs="gone"), on=["worker2"])
    shop.api.delete("ConfigMap", "gone", shop.name)

    message = failure(cluster.run("upgrade_nodes", "-e", "upkeep_wait_timeout=1"))

    assert f"Deployment {shop.name}/api has 0 of 1 pods ready" in message


def test_two_nodes_of_one_batch_never_count_on_each_others_pod(cluster, shop):
    cluster.build_with_old_workers(3, ["openshift_upgrade_nodes_serial=2"])
    apps = [f"web{number}" for number in range(8)]
    shop.start(*(workload(app, 2, starts_in=2, **apart(app)) for app in apps), on=["worker1", "worker2"])

    with shop.watched() as ready:
        cluster.run("upgrade_nodes").succeeded()

    assert cluster.report()["plan"]["batches"] == [["worker1", "worker2"], ["worker3"]]
    assert (ready.fewest, ready.now) == (dict.fromkeys(apps, 1), dict.fromkeys(apps, 2))


def test_a_budget_is_named_when_it_blocks_and_waited_for_when_its_operator_releases_it(cluster, shop):
    cluster.build_with_old_workers(2)
    owner = shop.api.create(config_map("operator"), shop.name)
    reference = {"apiVersion": "v1", "kind": "ConfigMap", "name": "operator", "uid": owner["metadata"]["uid"]}
    shop.start(workload("db", 1), budget("db", 1, ownerReferences=[reference]), on=["worker1"])
    wait_until(lambda: shop.api.get("PodDisruptionBudget", "db", shop.name)["status"]["currentHealthy"], "the budget")

    message = failure(cluster.run("upgrade_nodes", "-e", "openshift_upgrade_nodes_drain_timeout=2"))

    assert f"is held by PodDisruptionBudget {shop.name}/db (1 healthy, 1 needed)" in message
    assert (shop.nodes_of("db"), cluster.marks_and_cordons(), cluster.tainted()) == (["worker1"], ([], []), [])

    def release():
        wait_until(lambda: shop.api.get("Node", "worker1")["spec"].get("unschedulable"), "the cordon", 300)
        shop.api.delete("PodDisruptionBudget", "db", shop.name)

    threading.Thread(target=release, daemon=True).start()
    cluster.run("upgrade_nodes", "--limit=worker1").succeeded()
    assert shop.nodes_of("db") == ["worker2"]


def test_a_node_whose_own_pod_stays_broken_stays_cordoned_in_every_run(cluster, shop):
    cluster.build_with_old_workers(1, ["upkeep_wait_timeout=2"])
    shop.start(config_map("gone"), workload("network", None, "DaemonSet", needs="gone"))
    shop.api.delete("ConfigMap", "gone", shop.name)
    role = {"role": "upkeep.cluster.node_maintenance", "node_maintenance_tasks": deleting_pods(cluster, shop)}

    for _ in range(2):
        message = failure(cluster.run([{"hosts": "worker1", "gather_facts": False, "roles": [role]}]))
        assert f"the pod of {shop.name}/network on worker1 is unhealthy" in message
        assert cluster.marks_and_cordons() == (["worker1"], ["worker1"])

    cluster.run(
        [{"hosts": "worker1", "gather_facts": False, "roles": [role]}], "-e", "upkeep_ignore_workloads=*/network"
    ).succeeded()
    assert cluster.marks_and_cordons() == ([], [])


def test_a_node_that_stays_cordoned_keeps_a_pod_that_can_run_nowhere_else(cluster, shop):
    cluster.build_with_old_workers(2)
    shop.start(workload("pinned", 1, **ON_FIRST))
    cluster.kubectl("cordon", "worker1")

    message = failure(cluster.run("upgrade_nodes"))

    assert f"it is to stay cordoned, and no other node suits a pod of Deployment {shop.name}/pinned" in message
    assert (shop.nodes_of("pinned"), cluster.marks_and_cordons()) == (["worker1"], ([], ["worker1"]))


def test_the_role_moves_a_pod_once_and_shows_that_in_check_mode(cluster, shop):
    cluster.build(workers=4)
    shop.start(workload("web", 6), on=["worker2"])
    (cluster.folder / "work.yml").write_text("- debug:")
    role = {"role": "upkeep.cluster.node_maintenance", "node_maintenance_tasks": cluster.folder / "work.yml"}
    play = {"hosts": "worker*", "gather_facts": False, "serial": [1, 1, 2], "roles": [role]}
    assert f"worker2 evicts 6 pods: {shop.name}/web-" in cluster.run([play], "--check").succeeded().output

    with shop.watched() as ready:
        cluster.run([play]).succeeded()

    assert (len(ready.left), shop.nodes_of("web"), cluster.tainted()) == (6, ["worker1"] * 6, [])
