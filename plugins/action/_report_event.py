"""Tells the report that a host starts a phase, rolled something out, or failed."""

from __future__ import annotations

import time
from typing import Any, ClassVar

from ..plugin_utils._report.action import SHARED_OPTIONS, ReportAction
from ..plugin_utils._report.events import Event
from ..plugin_utils._report.publish import publish_at_exit
from ..plugin_utils._report.results import cause_of, rescued_result, rollouts_of
from ..plugin_utils._report.verdict import states_to_fail_on

# Ansible's main process imports an action before it forks the task's worker.
publish_at_exit()


class ActionModule(ReportAction):
    argument_spec: ClassVar = {
        **SHARED_OPTIONS,
        "phase": {"type": "str"},
        "rollout": {"type": "dict"},
        "failure": {"type": "bool"},
    }
    argument_rules: ClassVar = {"required_one_of": [("phase", "rollout", "failure")]}

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        log, host = self.open_log(task_vars), task_vars["inventory_hostname"]
        if params["failure"]:
            event = _failure(host, task_vars)
            log.add(event)
            return {"cause": event.cause}
        if params["phase"]:
            states_to_fail_on(params["fail_on"])  # a typing error should stop the run before its first change
            log.add(Event("phase", time.time(), host, phase=params["phase"]))
            if params["has_api"]:
                log.keep_first_snapshot(lambda: self.snapshot(with_pods=False))
        else:
            log.add(Event("rollout", time.time(), host, rollouts=rollouts_of(params["rollout"])))
        return {}


def _failure(host: str, task_vars: dict[str, Any]) -> Event:
    result, task = rescued_result(task_vars), task_vars.get("ansible_failed_task") or {}
    name = task.get("name") or task.get("action")
    return Event("failure", time.time(), host, task=name, cause=cause_of(result), rollouts=rollouts_of(result))
