"""Finds the options with which the controller reaches the API. Its task must have no_log."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

import yaml
from ansible.errors import AnsibleConnectionFailure

from ..module_utils._errors import UpkeepError
from ..plugin_utils._actions.base import ControllerAction
from ..plugin_utils._host.shell import probe, role_script
from ..plugin_utils._inventory.settings import is_set, locate
from ..plugin_utils._inventory.variables import Variables

CREDENTIALS = ("KUBECONFIG", "CONTEXT", "API_KEY", "USERNAME", "CLIENT_CERT", "CERT_FILE")


class ActionModule(ControllerAction):
    _requires_connection = True
    argument_spec: ClassVar[dict[str, Any]] = {
        "host": {"type": "str", "required": True},
        "from_master": {"type": "bool", "default": True},
    }

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        variables = Variables(self._templar, task_vars, params["host"])
        kubeconfig, address = variables("upkeep_kubeconfig"), variables("upkeep_api_host")
        api: dict[str, Any] = {}
        if isinstance(kubeconfig, Mapping):
            api["kubeconfig"] = kubeconfig
        elif is_set(kubeconfig):
            api["kubeconfig"] = locate(str(kubeconfig).strip(), variables.folders())
        elif params["from_master"] and not self._environment_has_credentials():
            known = (variables("__cluster_facts_api") or {}).get("kubeconfig")
            api["kubeconfig"] = known if isinstance(known, Mapping) else self._admin_kubeconfig()
        if is_set(address):
            api["host"] = address.strip() if "://" in address else f"https://{address.strip()}"
        return {"changed": False, "api": api}

    def _environment_has_credentials(self) -> bool:
        environment = self.task_environment()
        return any(environment.get(f"K8S_AUTH_{name}") for name in CREDENTIALS)

    def _admin_kubeconfig(self) -> object:
        try:
            kubeconfig = yaml.safe_load(probe(self, role_script(self, "admin_kubeconfig.sh"))["kubeconfig"])
        except AnsibleConnectionFailure as error:
            # Left to Ansible, this would fail every host, with the cause hidden by no_log.
            raise UpkeepError(f"it is unreachable ({error})") from None
        except yaml.YAMLError:
            # The parser's own message would quote the credentials.
            raise UpkeepError("its admin kubeconfig is not valid YAML") from None
        if not isinstance(kubeconfig, dict):
            raise UpkeepError(
                "it has no readable /etc/kubernetes/admin.conf or /etc/origin/master/admin.kubeconfig "
                "(connect as root, or set ansible_become)"
            )
        return kubeconfig
