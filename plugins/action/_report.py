"""Writes the report, and ends a failed host with its cause."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any, ClassVar

from ..plugin_utils._report.action import ReportedAction
from ..plugin_utils._report.assemble import Moment, assemble
from ..plugin_utils._report.closing import closing_words, failed_result, rescued_with
from ..plugin_utils._report.cluster import take_snapshot
from ..plugin_utils._report.events import Snapshot
from ..plugin_utils._report.publish import as_artifact, publish
from ..plugin_utils._report.results import cause_of, rescued_result
from ..plugin_utils._report.summary import artifacts
from ..plugin_utils._report.verdict import objection, record_objection


class ActionModule(ReportedAction):
    holds_back_cause = False  # it is the one that tells it
    argument_spec: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "choices": ["end", "rescue", "failure", "fail"]},
        "needs_cluster": {"type": "bool", "default": False},
        "as_master": {"type": "bool", "default": False},
        "objection": {"type": "str"},
    }

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        if params["objection"]:
            return failed_result({"msg": params["objection"]})
        if params["step"] == "rescue":
            failure = self.rescued()
            self.log.add(replace(failure, kind="failure", time=time.time()))
        elif params["step"] == "fail":
            play = [str(name) for name in self.task_vars["ansible_play_hosts_all"]]
            return failed_result(closing_words(self.log.events(), self.host_name, play))
        elif params["step"]:
            return self._write(params["step"])
        return {}

    def _write(self, moment: Moment) -> dict[str, Any]:
        log, fail_on = self.log, self.fail_on() if moment == "end" else []
        after = self.snapshot(with_pods=True) if self.has_api else self._without_api(moment)
        alive = {*self.task_vars["ansible_play_hosts"], self.host_name}
        lost = [host for host in self.task_vars["ansible_play_hosts_all"] if host not in alive]
        events = log.events()
        report = assemble(
            log.run(), events, log.first_snapshot(), after, now=time.time(), moment=moment, lost_hosts=lost
        )
        result: dict[str, Any] = {}
        rescued = rescued_with(events, self.host_name) if moment == "failure" else ()
        told_later = [each for each in report["failures"] if each["host"] in rescued]
        if cause := objection(report, fail_on, needs_cluster=self.params["needs_cluster"] and moment == "end"):
            record_objection(report, cause)
            result["objection"], told_later = cause, report["failures"][-1:]
        return result | as_artifact(artifacts(report, publish(log, report, told_later)))

    def _without_api(self, moment: Moment) -> Snapshot:
        if self.params["as_master"]:
            return take_snapshot(self.connect_as_this_master, self.namespace(), with_pods=True)
        if moment == "failure":
            return Snapshot(error="The run failed before it had API access.")
        # The role has just tried to find access, and rescued the failure. An unreachable host leaves no result.
        result = rescued_result(self.task_vars)
        return Snapshot(error=cause_of(result) if result else "The first master is unreachable.")
