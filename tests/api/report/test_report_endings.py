"""However a playbook ends, there is one report, and the run's own result stands."""

import json
import signal
import socket
import subprocess

import pytest

from support import environments, paths
from support.kubectl import wait_until
from support.playbook import ansible_environment, run_playbook

TEMPLATE = "{{ 6 * 7 }} <b>"
LAST_PLAY = {"import_playbook": str(paths.COLLECTIONS / "ansible_collections/upkeep/cluster/playbooks/_report.yml")}
on_both_ends = pytest.mark.parametrize("core", ["oldest", "newest"])


def phase(name):
    return {"upkeep.cluster._report": {"phase": name, "cluster": "{{ __upkeep_cluster | default({}) }}"}}


def guarded(*tasks):
    rescue = {"import_role": {"name": "upkeep.cluster.report", "tasks_from": "failure"}}
    return {"block": list(tasks), "rescue": [rescue], "vars": {"__report_follows": True}}


def play(*tasks, hosts="nodes", **keywords):
    block = guarded(phase("work"), *tasks, phase("done"))
    return {"hosts": hosts, "gather_facts": False, "tasks": [block], **keywords}


def break_on(*hosts):
    return {"name": "Break", "fail": {"msg": "disk full"}, "when": f"inventory_hostname in {list(hosts)}"}


@pytest.fixture
def run(tmp_path, api_server):
    """Runs plays on hosts a, b and c, and returns the run and its only report."""
    no_route = tmp_path / "ssh"
    no_route.write_text("#!/bin/sh\necho No route to host >&2\nexit 255\n")
    no_route.chmod(0o755)

    def run_plays(plays, *arguments, core=None, unreachable=(), env=None, group="nodes"):
        local, lost = {"ansible_connection": "local"}, {"ansible_ssh_executable": str(no_route)}
        hosts = {name: lost if name in unreachable else local for name in "abc"}
        (tmp_path / "hosts.json").write_text(json.dumps({group: {"hosts": hosts}}))
        done = run_playbook(
            plays,
            "--inventory=hosts.json",
            *arguments,
            bin_dir=core and environments.bin_dir(core),
            env={"KUBECONFIG": api_server.kubeconfig, **(env or {})},
            cwd=tmp_path,
        )
        reports = [json.loads(path.read_text()) for path in tmp_path.glob("upkeep-reports/2*.json")]
        assert len(reports) <= 1
        return done, reports[0] if reports else None

    return run_plays


def causes(report):
    return {failure["host"]: failure["cause"] for failure in report["failures"]}


@pytest.mark.main_path
def test_a_run_reports_once_even_when_the_limit_excludes_localhost(run):
    done, report = run([play(), play(), LAST_PLAY], "--limit=b,c")
    assert done.succeeded().changed == []
    assert done.output.count("playbook succeeded after") == 1
    assert {host["name"]: len(host["phases"]) for host in report["hosts"]} == {"b": 2, "c": 2}
    assert report["api_server"]["after"] == f"v{paths.OLD}"


def test_a_batch_past_its_failure_percentage_is_reported_once(run):
    done, report = run([play(break_on("a", "b"), max_fail_percentage=10), LAST_PLAY])
    assert done.returncode == 2
    assert done.output.count("playbook failed after") == 1
    assert causes(report) == {"a": "disk full", "b": "disk full"}
    assert done.last["msg"] == "disk full"


def test_the_cause_of_a_task_that_runs_once_comes_first(run):
    done, report = run([play({**break_on("a"), "run_once": True}), LAST_PLAY])
    assert done.returncode == 2
    assert (report["failures"][0]["host"], report["failures"][0]["cause"]) == ("a", "disk full")


@on_both_ends
def test_failed_and_unreachable_hosts_are_reported_when_the_others_go_on(run, core):
    done, report = run([play({"raw": "true"}, break_on("a")), LAST_PLAY], unreachable="b", core=core)
    assert done.returncode == 4, done.output
    assert {host["name"]: host["outcome"] for host in report["hosts"]} == {"a": "failed", "b": "failed", "c": "done"}
    assert "unreachable" in causes(report)["b"]
    assert report["cluster_error"] is None


@on_both_ends
def test_an_unreachable_batch_is_reported_as_ansible_exits(run, core):
    done, report = run([play({"raw": "true"}, serial=1), LAST_PLAY], unreachable="b", core=core)
    assert done.returncode == 4, done.output
    assert done.output.count("playbook was interrupted after") == 1
    assert [(failure["host"], failure["phase"]) for failure in report["failures"]] == [("b", "work")]


def test_ctrl_c_is_reported(tmp_path):
    waiting = tmp_path / "waiting"
    plays = [play({"raw": f"touch {waiting}; while [ -e {waiting} ]; do sleep 0.1; done"}, hosts="localhost")]
    (tmp_path / "playbook.yml").write_text(json.dumps(plays))
    with subprocess.Popen(
        ["ansible-playbook", "playbook.yml"],
        cwd=tmp_path,
        env=ansible_environment(),
        stdin=subprocess.DEVNULL,
        # A test run that was started in the background ignores the signal, and its children would too.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(waiting.exists, "the task to start")
        process.send_signal(signal.SIGINT)
        waiting.unlink()
    report = json.loads((tmp_path / "upkeep-reports" / "latest.json").read_text())
    assert process.returncode != 0
    assert (report["outcome"], list(causes(report))) == ("interrupted", ["localhost"])


@on_both_ends
def test_a_cause_is_never_templated_and_no_log_hides_one(run, tmp_path, core):
    (tmp_path / "log").write_text(TEMPLATE)
    (tmp_path / "password").write_text("hunter2")
    shown = {"name": "Show", "raw": f"cat {tmp_path}/log; false", "when": "inventory_hostname == 'a'"}
    hidden = {"block": [{"raw": f"cat {tmp_path}/password; false"}], "no_log": True}
    done, report = run([play(guarded(shown, hidden), hosts="a,b"), LAST_PLAY], core=core)
    assert done.returncode == 2, done.output
    assert causes(report) == {"a": f"non-zero return code\n{TEMPLATE}", "b": "The task's output is hidden by no_log."}
    assert {failure["host"]: failure["task"] for failure in report["failures"]}["a"] == "Show"
    assert [result for result in done.results if result["host"] == "a"][-1]["msg"].endswith(TEMPLATE)
    assert "hunter2" not in done.output


def test_a_failure_on_localhost_is_reported_while_the_api_is_down(run):
    access = {"include_role": {"name": "upkeep.cluster.cluster_facts", "tasks_from": "api"}}
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = {"K8S_AUTH_HOST": f"https://127.0.0.1:{closed.getsockname()[1]}"}
        done, report = run([play(access, break_on("localhost"), hosts="localhost"), LAST_PLAY], env=down)
    assert (done.returncode, done.last["msg"]) == (2, "disk full")
    assert causes(report) == {"localhost": "disk full"}
    assert "no answer from the API server" in report["cluster_error"]


def test_a_folder_that_cannot_be_written_does_not_hide_the_failure(run):
    done, _ = run([play(break_on("a"), hosts="a")], "--extra-vars=upkeep_report_dir=hosts.json/reports")
    assert (done.returncode, done.last["msg"]) == (2, "disk full")
    assert "Cannot write the report to" in done.output
    assert "a failed in work: disk full" in done.output


def test_a_mistyped_state_stops_the_run_before_its_work(run):
    done, report = run([play({"name": "Work", "debug": {}}, hosts="a")], "--extra-vars=report_fail_on=stael")
    assert "Work" not in [result["task"] for result in done.results]
    assert causes(report)["a"].startswith("report_fail_on has 'stael'")


def test_an_audit_says_that_the_master_with_its_credentials_is_unreachable(run):
    done, report = run("upkeep.cluster.audit", unreachable="a", group="masters")
    assert done.returncode != 0
    assert list(causes(report)) == ["localhost"]
    assert "No API credentials from a: it is unreachable" in report["cluster_error"]
