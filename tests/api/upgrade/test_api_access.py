"""The first master's credentials, through Ansible's ssh connection and a program that stands in for ssh."""

import json

import pytest

from support import environments
from support.playbook import run_playbook

TOKEN = "planted-admin-token"
ANSWER = f"""
@@upkeep kubeconfig
token: {TOKEN}
@@upkeep end
"""


def inventory(folder, script):
    ssh = folder / "ssh"
    ssh.write_text(f"#!/bin/sh\n{script}\n")
    ssh.chmod(0o755)
    (folder / "hosts.json").write_text(json.dumps({"masters": {"hosts": {"m1": {"ansible_ssh_executable": str(ssh)}}}}))
    return f"--inventory={folder}/hosts.json"


@pytest.mark.parametrize("core", ["oldest", "newest"])
def test_the_action_hides_the_credentials_without_its_callers_help(tmp_path, core):
    tasks = [
        {"upkeep.cluster._api_access": {"host": "m1"}, "register": "found"},
        {"assert": {"that": f"found.api.kubeconfig.token | length == {len(TOKEN)}"}},
    ]
    play = {"hosts": "masters", "gather_facts": False, "tasks": tasks}

    run = run_playbook([play], inventory(tmp_path, f"echo '{ANSWER}'"), "-vvvv", bin_dir=environments.bin_dir(core))

    assert TOKEN not in run.succeeded().output + json.dumps(run.results)


@pytest.mark.parametrize("playbook", ["preflight", "upgrade_components"])
def test_sshs_reason_is_shown(tmp_path, playbook):
    refusal = "echo 'Permission denied (publickey).' >&2; exit 255"
    run = run_playbook(f"upkeep.cluster.{playbook}", inventory(tmp_path, refusal))
    assert run.returncode
    assert run.last["msg"].startswith("No API credentials from m1: it is unreachable")
    assert "Permission denied (publickey)." in run.last["msg"]
