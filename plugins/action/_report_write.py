"""Writes the report, and sets the job's artifacts."""

from __future__ import annotations

import time
from typing import Any, ClassVar

from ..plugin_utils._report.action import SHARED_OPTIONS, ReportAction
from ..plugin_utils._report.assemble import assemble
from ..plugin_utils._report.events import Snapshot
from ..plugin_utils._report.publish import publish
from ..plugin_utils._report.results import cause_of, rescued_result
from ..plugin_utils._report.summary import artifacts
from ..plugin_utils._report.verdict import objection, record_objection, states_to_fail_on


class ActionModule(ReportAction):
    argument_spec: ClassVar = {
        **SHARED_OPTIONS,
        "moment": {"type": "str", "choices": ["end", "failure"], "default": "end"},
        "needs_cluster": {"type": "bool", "default": False},
    }

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        log, fail_on = self.open_log(task_vars), states_to_fail_on(params["fail_on"])
        after = self.snapshot(with_pods=True) if params["has_api"] else _without_api(params["moment"], task_vars)
        alive = {*task_vars["ansible_play_hosts"], task_vars["inventory_hostname"]}
        report = assemble(
            log.run(),
            log.events(),
            log.first_snapshot(),
            after,
            now=time.time(),
            moment=params["moment"],
            lost_hosts=[host for host in task_vars["ansible_play_hosts_all"] if host not in alive],
        )
        result: dict[str, Any] = {}
        if cause := objection(report, fail_on, needs_cluster=params["needs_cluster"]):
            record_objection(report, cause)
            result["objection"] = cause
        data = {"upkeep_report": artifacts(report, publish(log, report))}
        return {**result, "ansible_stats": {"data": data, "per_host": False, "aggregate": False}}


def _without_api(moment: str, task_vars: dict[str, Any]) -> Snapshot:
    if moment == "failure":
        return Snapshot(error="The run failed before it had API access.")
    # The role has just tried to find access, and rescued the failure. An unreachable host leaves no result.
    result = rescued_result(task_vars)
    return Snapshot(
        error=cause_of(result) if result else "The first master, which has the credentials, is unreachable."
    )
