"""Reads the manifests on the controller, then runs the engine here or hands them to the module."""

from __future__ import annotations

import json
import os
from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._errors import UpkeepError
from ..module_utils._manifest.documents import Document
from ..module_utils._manifest.load import load_manifests
from ..module_utils._rollout.engine import roll_out
from ..module_utils._rollout.options import ARGUMENT_SPEC, Options
from ..plugin_utils._dual_action import DualAction


class ActionModule(DualAction):
    argument_spec = ARGUMENT_SPEC

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        Options.parse(params)
        documents = self._documents(params)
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

    def _documents(self, params: dict[str, Any]) -> list[Document]:
        if params["src"] is None and params["definition"] is None:
            return []
        documents, warnings = load_manifests(
            params["src"] and self._find(params["src"]),
            params["definition"],
            params["parameters"],
            identity_only=params["state"] in ("absent", "rolled_back"),
        )
        for warning in warnings:
            self.warn(warning)
        return documents

    def _find(self, src: str) -> str:
        try:
            return str(self._find_needle("files", src))
        except AnsibleError:
            raise UpkeepError(f"Cannot find `src` {src} on the controller.") from None
