"""Identifies a host and reads its inventory variables."""

from __future__ import annotations

from typing import Any, ClassVar

from ..plugin_utils._actions.base import ControllerAction
from ..plugin_utils._host.shell import probe, role_script
from ..plugin_utils._inventory.settings import NOT_HONOURED, misspelt, read_settings
from ..plugin_utils._inventory.variables import Variables
from ..plugin_utils._platforms.detect import identify

NO_HOST = {"platform": "none", "unsupported": None, "node_name": None}


class ActionModule(ControllerAction):
    _requires_connection = True
    argument_spec: ClassVar[dict[str, Any]] = {
        "host": {"type": "str", "required": True},
        "examine": {"type": "bool", "default": True},
    }

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        variables = Variables(self._templar, task_vars, params["host"])
        host: dict[str, Any] = dict(self._identity(variables) if params["examine"] else NO_HOST)
        platform = host["platform"]
        if platform == "none" and params["host"] in task_vars["groups"].get("etcd", ()):
            platform = self._platform_of_etcd_member(variables)
        settings = read_settings(variables, platform, variables.folders())
        settings["not_honoured"] = [name for name in NOT_HONOURED if name in variables]
        settings["misspelt"] = misspelt(task_vars)
        node_name = (settings["node_name"] or "").lower() or host["node_name"]
        return {"changed": False, "identity": host, "platform": platform, "node_name": node_name, "settings": settings}

    def _identity(self, variables: Variables) -> dict[str, Any]:
        return variables("__cluster_facts_identity") or identify(probe(self, role_script(self, "identify.sh")))

    @staticmethod
    def _platform_of_etcd_member(variables: Variables) -> str:
        """A stand-alone member has no trace of Kubernetes, so the inventory has to tell."""
        declared = variables("openshift_deployment_type") or variables("deployment_type")
        return "openshift3" if declared and not variables("upkeep_kubernetes_version") else "none"
