"""The base of a restore's two actions. Their tasks hand each other what they found through the run's own folder."""

from __future__ import annotations

import pickle
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ansible import constants
from ansible.errors import AnsibleConnectionFailure

from ...module_utils._errors import UpkeepError
from ...module_utils._kube.client import Client
from .._inventory.settings import Settings, read_settings
from .._inventory.variables import Variables
from .._report.action import ReportedAction
from .survey import Survey

PATIENCE_SECONDS = 5.0  # with an API server that may well be dead


class RestoreAction(ReportedAction):
    _requires_connection = True

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        try:
            return getattr(self, f"_{params['step']}")() or {}
        except AnsibleConnectionFailure as error:
            # Left to Ansible, this would end the run with no rescue.
            raise UpkeepError(f"{self.host_name} is unreachable ({str(error).strip()}).") from None

    @cached_property
    def settings(self) -> Settings:
        variables = Variables(self._templar, self.task_vars, self.host_name)
        return read_settings(variables, "kubeadm", variables.folders())

    @property
    def master_names(self) -> list[str]:
        return [str(name) for name in self.task_vars["groups"]["masters"]]

    @cached_property
    def surveys(self) -> dict[str, Survey]:
        hosts = map(str, self.task_vars["ansible_play_hosts_all"])
        return {name: self.recall(f"survey {name}") for name in hosts if self.file(f"survey {name}").exists()}

    def file(self, name: str) -> Path:
        """Ansible makes this private folder for each run, and removes it afterwards."""
        return Path(constants.DEFAULT_LOCAL_TMP, f"upkeep-restore-{quote(name, safe='')}")

    def keep(self, name: str, value: object) -> None:
        self.file(name).write_bytes(pickle.dumps(value))

    def recall(self, name: str) -> Any:
        return pickle.loads(self.file(name).read_bytes())

    def of_all_masters(self, step: str) -> dict[str, Any]:
        """Whatever Ansible does about a host that fails, no master goes on without the others."""
        if behind := [name for name in self.master_names if not self.file(f"{step} {name}").exists()]:
            raise UpkeepError(f"The restore stops, as the step `{step}` is not done on {', '.join(behind)}.")
        return {name: self.recall(f"{step} {name}") for name in self.master_names}

    def _connect(self) -> Client:
        return self.connect_as_this_master()
