"""The report of a failed release tells a pod that is still broken from one that the rollback mended."""

import json

from support import paths
from support.playbook import run_playbook
from support.rollout.fleet import simulated_fleet


def test_a_rolled_back_release_leaves_nothing_broken_and_one_that_stays_does(tmp_path):
    definition = f"{{{{ lookup('template', '{paths.ROOT}/tests/tryout/agent.yaml.j2') }}}}"
    with simulated_fleet(tmp_path, paths.OLD) as (plane, _):

        def release(version, mode, **options):
            rollout = {"namespace": "logging", "release": "agent", "definition": definition, "batches": [1, "100%"]}
            variables = json.dumps({"version": version, "mode": mode, "daemonsets_rollouts": [rollout | options]})
            playbook, env = "upkeep.cluster.upgrade_components", {"KUBECONFIG": plane.kubeconfig}
            run_playbook(playbook, "-e", variables, env=env, cwd=tmp_path)
            report = json.loads((tmp_path / "upkeep-reports/latest.json").read_text())
            now = [cell["now"] for cell in report["daemonsets"][0]["nodes"] if cell["state"] == "failed"]
            is_well = "Nothing found" in (tmp_path / "upkeep-reports/latest.html").read_text()
            return [each["rolled_back"] for each in report["failures"]], now, is_well

        assert release(1, "quiet") == ([], [], True)
        assert release(2, "crash") == ([True], ["current"], True)
        assert release(2, "crash", rollback=False) == ([False], ["failed"], False)
