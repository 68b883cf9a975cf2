"""An upgrade of a cluster with the applications of workloads.yaml, while a watcher counts their ready pods."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.kubectl import wait_until
from support.paths import NEW, OLD
from support.playbook import run_playbook
from support.rollout.api import Api
from support.upgrade import kind as cluster
from support.upgrade.kind import MASTER, WORKER, WORKER2
from support.upgrade.ready_pods import ReadyPods


def test_applications_stay_up_through_a_broken_workload_a_second_run_and_a_kill(kind, tmp_path):
    kind("apply", "-f", Path(__file__).with_name("workloads.yaml"))
    cluster.stage_new_version()
    kind("wait", "-n", "shop", "--for=condition=Available", "deployments", "--all", "--timeout=300s")
    kind("delete", "-n", "shop", "configmap/gone")
    variables = {
        "upkeep_kubernetes_version": NEW,
        "upkeep_kubernetes_binaries": os.environ["UPKEEP_TEST_NEW_BIN"],
        "upkeep_kubeadm_args": cluster.KUBEADM_ARGS,
    }
    arguments = ["-i", os.environ["UPKEEP_TEST_INVENTORY"], "-e", json.dumps(variables)]
    api = Api(kind.kubeconfig)

    def upgrade():
        run = run_playbook("upkeep.cluster.upgrade", *arguments, cwd=tmp_path, timeout=1200)
        print(run.output)
        return run

    def assert_stopped_by_fragile(run):
        assert run.returncode == 2
        assert "Deployment shop/fragile has 1 of 2 pods ready" in run.last["msg"]
        assert 'configmap "gone" not found' in run.last["msg"]
        assert (cluster.kubelet_versions()[WORKER2], cluster.cordoned(), cluster.tainted()) == (f"v{OLD}", set(), set())

    def is_in_mid_drain():
        """Both pods of web are on the second worker by then, and one has to wait for the other's successor."""
        return WORKER2 in cluster.cordoned() and ready.now["web"] == 1

    with ReadyPods(api, "shop") as ready, ThreadPoolExecutor() as pool:
        first = pool.submit(upgrade)
        wait_until(lambda: first.done() or api.get("ConfigMap", "upkeep-maintenance-lock", "kube-system"), "the lock")
        assert "Another run is maintaining this cluster: the playbook upgrade, process" in upgrade().last["msg"]
        assert_stopped_by_fragile(first.result())
        for line in (
            "loses pods that have no controller: shop/bare",
            "loses emptyDir data: shop/bare:d",
            "has these down meanwhile: Deployment shop/pinned can run on no other node",
        ):
            assert f"{WORKER} {line}" in first.result().output
        assert_stopped_by_fragile(upgrade())

        kind("create", "-n", "shop", "configmap", "gone")
        cluster.kill_upgrade_when(is_in_mid_drain, arguments, tmp_path / "killed.log")
        wait_until(lambda: ready.now["web"] == 2, "the successor", 300)
        time.sleep(3)  # a drain tries every second
        assert {pod["spec"]["nodeName"] for pod in api.list("Pod", "shop", "app=web")} == {WORKER, WORKER2}
        assert ready.now["web"] == 2
        upgrade().succeeded()

    assert {app: ready.fewest[app] for app in ("web", "fragile", "pinned")} == {"web": 1, "fragile": 1, "pinned": 0}
    assert ready.now == {"web": 2, "fragile": 2, "pinned": 1}
    cluster.assert_upgraded([MASTER], [WORKER, WORKER2])
    assert (cluster.cordoned(), cluster.tainted()) == (set(), set())
