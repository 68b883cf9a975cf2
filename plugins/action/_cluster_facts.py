"""Identifies a host and reads its inventory variables. Its result is `__upkeep_cluster`."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any, ClassVar

from ..module_utils._errors import UpkeepError
from ..plugin_utils._actions.results import SECRET
from ..plugin_utils._host.shell import probe, role_script
from ..plugin_utils._inventory.access import ClusterAccess
from ..plugin_utils._inventory.known_variables import NOT_HONOURED, misspelt
from ..plugin_utils._inventory.node_hosts import MACHINE_ID
from ..plugin_utils._inventory.settings import read_settings
from ..plugin_utils._inventory.variables import Variables
from ..plugin_utils._platforms.detect import identify
from ..plugin_utils._report.action import ReportedAction


class ActionModule(ReportedAction):
    _requires_connection = True
    argument_spec: ClassVar[dict[str, Any]] = {
        "host": {"type": "str", "required": True},
        "borrowed": {"type": "bool", "default": False},
        "api": {"type": "dict", "required": True},
        "known": {"type": "dict", "default": {}},
    }

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        variables, groups = Variables(self._templar, self.task_vars, params["host"]), self.task_vars["groups"]
        access = ClusterAccess(params["api"], is_own=not params["borrowed"])
        if access.is_own or groups.get("masters"):
            known = ClusterAccess.of(params["known"])
            # A host of its own is not the master whose facts it borrowed earlier.
            identity = known.identity if known.is_own or not access.is_own else None
            access.identity = identity or identify(probe(self, role_script("cluster_facts/identify.sh")))
            access.platform = access.identity["platform"]
            self._refuse_another_machine(params["host"], access.identity)
        if access.platform == "none" and params["host"] in groups.get("etcd", ()):
            access.platform = self._platform_of_etcd_member(variables)
        access.settings = read_settings(variables, access.platform, variables.folders())
        access.settings.not_honoured = [name for name in NOT_HONOURED if name in variables]
        access.settings.misspelt = misspelt(self.task_vars)
        access.node_name = (access.settings.node_name or "").lower() or access.identity.get("node_name", "")
        return asdict(access) | SECRET

    def _refuse_another_machine(self, name: str, identity: dict[str, Any]) -> None:
        """From the controller, a Node's private address may lead into another cluster, with the same host names."""
        host = self.task_vars["hostvars"][name]
        expected, found = host.get(MACHINE_ID), identity.get("machine_id")
        if expected and found and expected != found:
            raise UpkeepError(
                f"{host.get('ansible_host', name)} is not the Node {name}: its /etc/machine-id is {found}, and the "
                f"Node's is {expected}. Check ansible_host. If the ID was changed, restart the kubelet."
            )

    @staticmethod
    def _platform_of_etcd_member(variables: Variables) -> str:
        """A stand-alone member has no trace of Kubernetes, so the inventory has to tell."""
        declared = variables("openshift_deployment_type") or variables("deployment_type")
        return "openshift3" if declared and not variables("upkeep_kubernetes_version") else "none"
