"""Runs the real ansible-playbook and returns what each task gave."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from . import paths


@dataclass
class Run:
    returncode: int
    output: str
    results: list  # in order; each also has `task` and `host`

    @property
    def last(self):
        assert self.results, self.output
        return self.results[-1]

    @property
    def changed(self):
        return [result["task"] for result in self.results if result["changed"]]

    def succeeded(self):
        assert self.returncode == 0, self.output
        return self


def ansible_environment(bin_dir=None, **more):
    """Variables under which Ansible finds this checkout, and no cluster but the one that a test names."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("K8S_AUTH_", "KUBERNETES_"))}
    return {
        **inherited,
        "PATH": f"{bin_dir or Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "KUBECONFIG": os.environ["KUBECONFIG"] if "UPKEEP_TEST_INVENTORY" in os.environ else os.devnull,
        "ANSIBLE_COLLECTIONS_PATH": str(paths.COLLECTIONS),
        "ANSIBLE_LOCALHOST_WARNING": "false",
        "ANSIBLE_INVENTORY_UNPARSED_WARNING": "false",
        "ANSIBLE_NOCOLOR": "true",
        "LC_ALL": "C.UTF-8",
        "PYTHONWARNINGS": "ignore:DSA is deprecated",  # Ansible's own import of it
        **{name: str(value) for name, value in more.items()},
    }


def run_playbook(playbook, *arguments, bin_dir=None, env=None, cwd=None, timeout=600):
    """`playbook` is a path, a full name, or a list of plays. `bin_dir` picks another ansible-core."""
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.jsonl")
        results.touch()
        if isinstance(playbook, list):
            plays, playbook = playbook, Path(folder, "playbook.yml")
            playbook.write_text(yaml.safe_dump(json.loads(json.dumps(plays, default=str)), sort_keys=False))
        recording = {"ANSIBLE_CALLBACK_PLUGINS": Path(__file__).parent / "callback", "UPKEEP_TEST_RESULTS": results}
        done = subprocess.run(
            ["ansible-playbook", playbook, *arguments],
            env=ansible_environment(bin_dir, **recording, **(env or {})),
            cwd=cwd or folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=timeout,
        )
        return Run(done.returncode, done.stdout, [json.loads(line) for line in results.read_text().splitlines()])


def run_tasks(tasks, *arguments, hosts="localhost", variables=None, **options):
    play = {"hosts": hosts, "gather_facts": False, "vars": variables or {}, "tasks": tasks}
    return run_playbook([play], *arguments, **options)
