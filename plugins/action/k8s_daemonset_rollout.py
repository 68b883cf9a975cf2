"""Reads the manifests on the controller, then runs the engine here or hands them to the module."""

from __future__ import annotations

import json
import os
from typing import Any

from ..module_utils._rollout.engine import roll_out
from ..module_utils._rollout.options import ARGUMENT_SPEC, Options
from ..plugin_utils._actions.in_process import DualAction
from ..plugin_utils._actions.manifests import read_manifests

# The key in task_vars under which another action hands over what read_manifests gave it. No variable has such a name.
ALREADY_READ = "upkeep.cluster: manifests"


class ActionModule(DualAction):
    argument_spec = ARGUMENT_SPEC

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        Options.parse(params)
        documents, warnings = task_vars.get(ALREADY_READ) or read_manifests(self, params)
        for warning in warnings:
            self.warn(warning)
        if not self.runs_here(task_vars):
            # As text, so that Ansible leaves it alone, and with each object's place in its file.
            loaded = json.dumps(documents) if documents else None
            return self.run_module(
                "upkeep.cluster.k8s_daemonset_rollout", task_vars, definition=loaded, src=None, parameters=None
            )
        playbook_process = os.getppid()
        return roll_out(
            params,
            documents,
            self.task_environment(),
            check_mode=bool(self._task.check_mode),
            show_diff=bool(self._task.diff),
            warn=self.warn,
            progress=self.progress,
            is_abandoned=lambda: os.getppid() != playbook_process,
        )
