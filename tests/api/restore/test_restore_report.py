"""A restore runs no cluster_facts, so the report of its failure asks a master for access."""

import json

from support.playbook import run_playbook
from support.scratch_host.master import ScratchMaster
from support.upgrade.backups import FOLDER, RESTORE
from support.upgrade.simulated import CONNECTION, SimulatedCluster


def test_a_failed_restore_reports_the_cluster_or_why_it_cannot(plane, tmp_path):
    cluster = SimulatedCluster(plane, tmp_path)
    cluster.build(workers=1)
    plane.kubectl("cordon", "worker1")
    with ScratchMaster(tmp_path / "host", plane, 1) as master:
        master.take_snapshot()
        name = master.back_up_as_the_first_release()
        master(f"truncate --size=-9 {FOLDER}/*/etcd.db")
        cluster.inventory.write_text(f"[masters]\n{master.inventory_line}")

        def restore():
            arguments = ["-i", cluster.inventory, "-e", json.dumps({"upkeep_restore_from": name}), "-vvv"]
            run = run_playbook(RESTORE, *arguments, env={"ANSIBLE_CONNECTION_PLUGINS": CONNECTION}, cwd=tmp_path)
            assert "No master has a whole etcd.db" in run.last["msg"], run.output
            assert "client-key-data" not in run.output
            assert [each["host"] for each in cluster.report()["failures"]] == ["master1"]
            return cluster.report()

        report = restore()
        assert report["cluster_error"] is None
        assert {node["name"]: node["cordoned"] for node in report["nodes"]} == {"master1": False, "worker1": True}

        master("rm /etc/kubernetes/admin.conf")
        assert restore()["cluster_error"].startswith("No API credentials from master1")
