"""Runs the survey here, or in the module."""

from __future__ import annotations

from typing import Any

from ..module_utils._rollout.options import INFO_SPEC
from ..module_utils._rollout.survey import survey
from ..plugin_utils._actions.in_process import DualAction


class ActionModule(DualAction):
    argument_spec = INFO_SPEC

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if not self.runs_here(task_vars):
            return self.run_module("upkeep.cluster.k8s_daemonset_info", task_vars)
        return survey(params, lambda: self.client, self.warn)
