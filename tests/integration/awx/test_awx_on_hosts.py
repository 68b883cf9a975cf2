"""The example's jobs that log in to hosts."""

import json
import os
from pathlib import Path

import pytest

from support import awx, paths


# Preflight judges the whole cluster, so a node that another test stops would fail it.
@pytest.mark.disruptive
def test_the_upgrade_job_as_a_check_with_its_survey_left_blank(kind, tmp_path):
    job = awx.launch(
        "upgrade", tmp_path / "job", {}, arguments="--check -vvvv", inventory=os.environ["UPKEEP_TEST_INVENTORY"]
    ).succeeded()
    report = json.loads(Path(job.report["files"]["json"]).read_text())
    nodes = kind.get("nodes")["items"]
    unchanged = {"before": f"v{paths.OLD}", "after": f"v{paths.OLD}"}
    assert {node["name"]: node["kubelet"] for node in report["nodes"]} == {
        node["metadata"]["name"]: unchanged for node in nodes
    }
    assert [node["control_plane"] for node in report["nodes"] if node["control_plane"]["after"]] == [unchanged]
    assert "kube-proxy" in [daemonset["name"] for daemonset in report["daemonsets"]]
    assert job.output.count("upgrade (check mode) succeeded") == 1
    # The credentials came from the first master this time. This is how a PEM file starts in base64.
    assert "LS0tLS1CRUdJTi" not in json.dumps(job.events)
