"""The base of the actions that tell the report what they do, so that no task is needed for it."""

from __future__ import annotations

import re
import time
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from ansible import context
from ansible.module_utils.common.validation import check_type_list

from ...module_utils._errors import UpkeepError
from ...module_utils._kube.client import Client
from .._actions.base import ControllerAction
from .._inventory.access import ClusterAccess
from .._inventory.variables import Variables
from .cluster import take_snapshot
from .events import Event, Run, Snapshot
from .publish import publish_at_exit, this_run
from .results import HELD_BACK, cause_of, rescued_result, rollouts_of, was_rolled_back
from .run_log import RunLog
from .verdict import states_to_fail_on

DEFAULT_DIRECTORY = "upkeep-reports"
# Set where the report's rescue and its last play will follow. A role that a user calls has neither.
REPORTED = "__report_follows"
OPTIONS = {"cluster": {"type": "dict", "default": {}}, "phase": {"type": "str"}, "next_phase": {"type": "str"}}

# Ansible's main process imports an action before it forks the task's worker.
publish_at_exit()


class ReportedAction(ControllerAction):
    """Starts `phase`, does its `work`, and starts `next_phase`. A failure's cause waits for the end of the output."""

    holds_back_cause: ClassVar[bool] = True

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        self.task_vars = task_vars or {}
        self.host_name: str = self.task_vars["inventory_hostname"]
        self.is_reported = bool(self.task_vars.get(REPORTED))
        result = super().run(tmp, task_vars)
        if not (result.get("failed") and self.is_reported and self.holds_back_cause):
            return result
        # A rescue that adds to the cause says which task it was.
        task, rollouts = result.get("failed_task", self._task.name), result.get("rollouts") or rollouts_of(result)
        self.note("held", task=task, cause=cause_of(result), rollouts=rollouts, rolled_back=was_rolled_back(result))
        return {key: result[key] for key in ("changed", "failed", "warnings") if key in result} | {"msg": HELD_BACK}

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        self.start_phase(params["phase"])
        result = self.work(params)
        if not result.get("failed"):
            self.start_phase(params["next_phase"])
        return result

    @cached_property
    def cluster(self) -> ClusterAccess:
        return ClusterAccess.of(self.params["cluster"])

    @cached_property
    def client(self) -> Client:
        return self._connect()

    @property
    def has_api(self) -> bool:
        """Without cluster_facts' answer, the default kubeconfig might lead to some other cluster."""
        return "api" in self.params["cluster"]

    @cached_property
    def log(self) -> RunLog:
        log = this_run()
        log.begin(lambda: Run(_playbook_name(), time.time(), bool(context.CLIARGS["check"]), self._directory()))
        return log

    def call(self, action: str, arguments: dict[str, Any], **keywords: Any) -> dict[str, Any]:
        """Run another action as part of this task."""
        return self.run_action(action, arguments, self.task_vars, action=action, **keywords)

    def note(self, kind: str, **details: Any) -> None:
        self.log.add(Event(kind, time.time(), self.host_name, **details))

    def start_phase(self, name: str | None) -> None:
        if not (name and self.is_reported):
            return
        self.fail_on()  # a typing error should stop the run before its first change
        for host in self.task_vars["ansible_play_batch"] if self._task.run_once else [self.host_name]:
            self.log.add(Event("phase", time.time(), str(host), phase=name))
        if self.has_api:
            self.log.keep_first_snapshot(lambda: self.snapshot(with_pods=False))

    def rescued(self) -> Event:
        """The failure that led to this rescue."""
        result, task = rescued_result(self.task_vars), self.task_vars.get("ansible_failed_task") or {}
        if result and result.get("msg") == HELD_BACK:
            return [event for event in self.log.events() if (event.kind, event.host) == ("held", self.host_name)][-1]
        name = task.get("name") or task.get("action")
        event = Event("held", 0, self.host_name, task=name, cause=cause_of(result), rollouts=rollouts_of(result))
        return replace(event, rolled_back=was_rolled_back(result))

    def fail_on(self) -> list[str]:
        return states_to_fail_on([str(state) for state in check_type_list(self._variable("report_fail_on") or [])])

    def snapshot(self, *, with_pods: bool) -> Snapshot:
        return take_snapshot(self._connect, self.namespace(), with_pods=with_pods)

    def namespace(self) -> str | None:
        return str(self._variable("report_namespace") or "").strip() or None

    def connect_as_this_master(self) -> Client:
        """With the credentials that this master has now, which a restore changes."""
        action, unreported = "upkeep.cluster._api_access", {**self.task_vars, REPORTED: False}
        found = self.run_action(action, {"host": self.host_name}, unreported, action=action)
        if found.get("failed"):
            raise UpkeepError(found["msg"])
        return self.connect(found["api"])

    def _connect(self) -> Client:
        return self.connect(self.cluster.api)

    def _spec(self) -> dict[str, Any]:
        return {**OPTIONS, **self.argument_spec}

    def _variable(self, name: str) -> Any:
        return Variables(self._templar, self.task_vars, self.host_name)(name)

    def _directory(self) -> str:
        # localhost is in no group, so it borrows the first master's variables.
        source = (self.task_vars["groups"].get("masters") or [self.host_name])[0]
        given = Variables(self._templar, self.task_vars, source)("upkeep_report_dir")
        return str(Path(str(given or "").strip() or DEFAULT_DIRECTORY).expanduser().absolute())


def _playbook_name() -> str:
    """`upgrade`, for upkeep.cluster.upgrade as for project/upgrade.yml."""
    given = Path(context.CLIARGS["args"][0]).name
    return re.sub(r"^upkeep\.cluster\.|\.ya?ml$", "", given)
