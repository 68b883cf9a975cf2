"""Launches a job of examples/awx as AWX does: through ansible-runner, with a survey's answers as extra variables."""

import json
from dataclasses import dataclass

import ansible_runner
import yaml

from . import paths
from .playbook import ansible_environment

EXAMPLE = paths.ROOT / "examples" / "awx"


@dataclass
class Job:
    status: str
    events: list

    @property
    def output(self):
        return "\n".join(event["stdout"] for event in self.events if event.get("stdout"))

    @property
    def report(self):
        stats = next(event for event in self.events if event["event"] == "playbook_on_stats")
        return stats["event_data"]["artifact_data"]["upkeep_report"]

    def succeeded(self):
        assert self.status == "successful", self.output
        return self


def survey(name):
    return yaml.safe_load((EXAMPLE / "setup" / "surveys" / f"{name}.yml").read_text())


def bearer_token_credential(plane, token):
    """The variables that AWX sets for "OpenShift or Kubernetes API Bearer Token"."""
    return {
        "K8S_AUTH_HOST": plane.url,
        "K8S_AUTH_API_KEY": token,
        "K8S_AUTH_VERIFY_SSL": "True",
        "K8S_AUTH_SSL_CA_CERT": str(plane.ca_cert),
    }


def launch(name, folder, credential, answers=None, *, project=EXAMPLE, arguments="", bin_dir=None, inventory=None):
    """Questions that are not answered take the survey's default."""
    folder.mkdir(parents=True)
    defaults = {question["variable"]: question["default"] for question in survey(name)["spec"]}
    if inventory is None:
        inventory = folder / "hosts.json"
        inventory.write_text(json.dumps({"all": {}}))
    run = ansible_runner.run(
        private_data_dir=str(folder),
        project_dir=str(project),
        playbook=f"{name}.yml",
        inventory=str(inventory),
        extravars={**defaults, "upkeep_report_dir": str(folder / "reports"), **(answers or {})},
        envvars=ansible_environment(bin_dir, **credential),
        cmdline=arguments,
        suppress_env_files=True,
        quiet=True,
        timeout=600,
    )
    return Job(run.status, list(run.events))
