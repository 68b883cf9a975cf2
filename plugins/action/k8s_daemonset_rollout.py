"""Reads the manifests on the controller, then runs the engine here or hands them to the module."""

from __future__ import annotations

import json
import os
from typing import Any

from ..module_utils._errors import UpkeepError
from ..module_utils._kube.objects import Ref
from ..module_utils._manifest.documents import Document
from ..module_utils._rollout.engine import roll_out
from ..module_utils._rollout.options import ARGUMENT_SPEC, CHART_SPEC, Options
from ..module_utils._text import first_few
from ..plugin_utils._actions.in_process import DualAction
from ..plugin_utils._actions.manifests import has_chart, opened_chart, read_manifests
from ..plugin_utils._charts.chart import Chart
from ..plugin_utils._charts.rendered import random_objects

# The key in task_vars under which another action hands over what read_manifests gave it. No variable has such a name.
ALREADY_READ = "upkeep.cluster: manifests"


class ActionModule(DualAction):
    argument_spec = ARGUMENT_SPEC

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        release = Options.parse(params).release
        if release and has_chart(params):
            return self._roll_chart(release, task_vars)
        documents, warnings = task_vars.get(ALREADY_READ) or read_manifests(self, params)
        return self._roll(documents, warnings, task_vars)

    def _roll_chart(self, release: Ref, task_vars: dict[str, Any]) -> dict[str, Any]:
        if not self._is_local() or self._connection.become:
            raise UpkeepError(
                "A chart is rendered on the controller, which must reach the cluster as the task does. "
                "Give the task `delegate_to: localhost` and `become: false`."
            )
        with opened_chart(self, self.params, release, self.client) as chart:
            documents, warnings = chart.render()
            result = self._roll(documents, warnings, task_vars)
            # Before an install, what `lookup` is going to find is random too.
            is_installed = chart.is_upgrade or not (self._task.check_mode or self._task.async_val)
            if result.get("changed") and not result.get("failed") and is_installed and self.params["state"] != "absent":
                self._warn_if_random(chart, documents)
            return result

    def _warn_if_random(self, chart: Chart, documents: list[Document]) -> None:
        try:
            random = random_objects(documents, chart.render()[0])
        except UpkeepError as error:
            self.warn(f"Could not check whether the next run would change the release again. {error.message}")
            return
        if random:
            self.warn(
                f"The chart renders {first_few(random)} differently now, so the next run would change that again, "
                "and restart the pods that use it. If it makes a password or a certificate, give that in `values`."
            )

    def _roll(self, documents: list[Document], warnings: list[str], task_vars: dict[str, Any]) -> dict[str, Any]:
        for warning in warnings:
            self.warn(warning)
        if not self.runs_here(task_vars):
            # As text, so that Ansible leaves it alone, and with each object's place in its file.
            loaded = json.dumps(documents) if documents else None
            already_used = dict.fromkeys(["src", "parameters", *CHART_SPEC])
            return self.run_module("upkeep.cluster.k8s_daemonset_rollout", task_vars, definition=loaded, **already_used)
        playbook_process = os.getppid()
        return roll_out(
            self.params,
            documents,
            self.task_environment(),
            check_mode=bool(self._task.check_mode),
            show_diff=bool(self._task.diff),
            warn=self.warn,
            progress=self.progress,
            is_abandoned=lambda: os.getppid() != playbook_process,
        )
