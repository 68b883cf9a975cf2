"""Which of a variable's values a component role takes. Each is invalid in its own way, so the error tells."""

import json

import pytest

from support import environments
from support.playbook import run_playbook

NAME = "daemonsets_rollout_options"


@pytest.mark.parametrize("core", ["oldest", "newest"])
def test_the_play_beats_the_first_master_which_beats_localhost(core, tmp_path):
    masters = {"m1": {NAME: {"soak": "{{ only_on_the_master }}"}, "only_on_the_master": -2}, "m2": {NAME: {"soak": -9}}}
    inventory = tmp_path / "hosts.json"
    inventory.write_text(
        json.dumps({"all": {"vars": {NAME: {"soak": -1}}, "children": {"masters": {"hosts": masters}}}})
    )
    stage = {"import_role": {"name": "upkeep.cluster.daemonsets", "tasks_from": "stage"}, "ignore_errors": True}
    tasks = [stage, stage | {"vars": {NAME: {"soak": "{{ -1 - 2 }}"}}}]
    play = {"hosts": "localhost", "gather_facts": False, "vars": {"__upkeep_cluster": {"api": {}}}, "tasks": tasks}
    run = run_playbook([play], "-i", inventory, bin_dir=environments.bin_dir(core)).succeeded()
    assert [result["msg"] for result in run.results] == [
        f"{NAME}: `soak` must be at least 0, not {value}." for value in (-2.0, -3.0)
    ]
