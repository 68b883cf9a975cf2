"""Finds the options with which the controller reaches the API."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

import yaml
from ansible.errors import AnsibleConnectionFailure

from ..module_utils._errors import UpkeepError
from ..plugin_utils._actions.results import SECRET
from ..plugin_utils._host.shell import probe_secretly, role_script
from ..plugin_utils._inventory.access import ClusterAccess
from ..plugin_utils._inventory.settings import is_set, locate
from ..plugin_utils._inventory.variables import Variables
from ..plugin_utils._report.action import ReportedAction

CREDENTIALS = ("KUBECONFIG", "CONTEXT", "API_KEY", "USERNAME", "CLIENT_CERT", "CERT_FILE")


class ActionModule(ReportedAction):
    _requires_connection = True
    argument_spec: ClassVar[dict[str, Any]] = {
        "host": {"type": "str", "required": True},
        "known": {"type": "dict", "default": {}},
    }

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        variables = Variables(self._templar, self.task_vars, params["host"])
        kubeconfig, address = variables("upkeep_kubeconfig"), variables("upkeep_api_host")
        masters = self.task_vars["groups"].get("masters")
        api: dict[str, Any] = {}
        if isinstance(kubeconfig, Mapping):
            api["kubeconfig"] = kubeconfig
        elif is_set(kubeconfig):
            api["kubeconfig"] = locate(str(kubeconfig).strip(), variables.folders())
        elif masters and not self._environment_has_credentials():
            known = ClusterAccess.of(params["known"]).api.get("kubeconfig")
            api["kubeconfig"] = known if isinstance(known, Mapping) else self._credentials_of(masters[0])
        if is_set(address):
            address = str(address).strip()
            api["host"] = address if "://" in address else f"https://{address}"
        return {"api": api, **SECRET}

    def _environment_has_credentials(self) -> bool:
        environment = self.task_environment()
        return any(environment.get(f"K8S_AUTH_{name}") for name in CREDENTIALS)

    def _credentials_of(self, master: str) -> object:
        try:
            return self._admin_kubeconfig()
        except UpkeepError as error:
            cause = error.message.strip()
            raise UpkeepError(
                f"No API credentials from {master}: {cause}. Mend that, or set upkeep_kubeconfig."
            ) from None

    def _admin_kubeconfig(self) -> object:
        try:
            found = probe_secretly(self, role_script("cluster_facts/admin_kubeconfig.sh"))
            kubeconfig = yaml.safe_load(found["kubeconfig"])
        except AnsibleConnectionFailure as error:
            # Left to Ansible, this would end the run with no rescue.
            raise UpkeepError(f"it is unreachable ({str(error).strip()})") from None
        except (yaml.YAMLError, ValueError):
            # The parser's own message would quote the credentials.
            raise UpkeepError("its admin kubeconfig is not valid YAML") from None
        if not isinstance(kubeconfig, dict):
            raise UpkeepError(
                "it has no readable /etc/kubernetes/admin.conf or /etc/origin/master/admin.kubeconfig "
                "(connect as root, or set ansible_become)"
            )
        return kubeconfig
