"""Audits an inventory that has one host for each cluster."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any, ClassVar

from ansible.errors import AnsibleError

from ..module_utils._errors import UpkeepError
from ..plugin_utils._actions import kubeconfig
from ..plugin_utils._actions.base import plain
from ..plugin_utils._audit import deadline, hosts, rows, views
from ..plugin_utils._audit.reading import NotingClient, read_cluster
from ..plugin_utils._inventory import values
from ..plugin_utils._inventory.api_options import api_options
from ..plugin_utils._inventory.known_variables import misspelt
from ..plugin_utils._inventory.lookup import is_set, read_variable
from ..plugin_utils._inventory.settings import Settings
from ..plugin_utils._inventory.variables import Variables
from ..plugin_utils._report.action import ReportedAction
from ..plugin_utils._report.assemble import assemble
from ..plugin_utils._report.events import Snapshot
from ..plugin_utils._report.publish import as_artifact, publish, store
from ..plugin_utils._report.results import cause_of
from ..plugin_utils._report.summary import artifacts
from ..plugin_utils._report.verdict import record_objection

READ = "__audit_read"  # where the playbook registers the step `read`


class ActionModule(ReportedAction):
    argument_spec: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "required": True, "choices": ["find", "read", "write"]}
    }

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        self._hosts = [str(name) for name in self.task_vars["ansible_play_hosts_all"]]
        return {"find": self._find, "read": self._read, "write": self._write}[params["step"]]()

    def _find(self) -> dict[str, Any]:
        pattern = hosts.cluster_pattern(self.task_vars["groups"], set(self._hosts), self._target_of)
        return {"pattern": pattern or ""}

    def _target_of(self, host: str) -> str | None:
        try:
            given = [plain(self.task_vars["hostvars"][host].get(name)) for name in hosts.OWN_VARIABLES]
        except AnsibleError:
            return "unknown"
        return json.dumps(given, sort_keys=True) if any(map(is_set, given)) else None

    def _read(self) -> dict[str, Any]:
        run = self.log.run()
        try:
            fail_on, namespace = self.fail_on(), self.namespace()
            seconds = read_variable(self._variable, deadline.VARIABLE, values.some_seconds, deadline.DEFAULT_SECONDS)
            days = read_variable(
                self._variable,
                "openshift_certificate_expiry_warning_days",
                values.whole_number,
                Settings.certificate_days,
            )
            connect = self._connector()
        except UpkeepError as error:
            return {"row": rows.unread_row(self.host_name, error.message)}
        except AnsibleError as error:
            # Ansible's message may quote the variable's value, and with it credentials.
            undefined = re.search(r"'\w+' is undefined", str(error))
            cause = undefined[0] if undefined else "a template fails, or a value cannot be decrypted"
            return {"row": rows.unread_row(self.host_name, f"Cannot read this host's variables: {cause}.")}
        reading = read_cluster(connect, namespace, deadline.Deadline(seconds))
        report = assemble(run, [], Snapshot(), reading.snapshot, now=time.time(), moment="end")
        row = rows.row_of(self.host_name, reading, report, datetime.now(timezone.utc), days)
        row["namespace"], row["failure"] = namespace, rows.failure_of(row, report, fail_on)
        return {"row": row, "report": report if len(self._hosts) == 1 else None}

    def _connector(self) -> Callable[[], NotingClient]:
        api = api_options(Variables(self._templar, self.task_vars, self.host_name))
        # The default context is whatever someone used last.
        if not api.keys() & {"kubeconfig", "context"}:
            hints = (f" Is {typed} meant to be {name}?" for typed, name in misspelt(self.task_vars).items())
            raise UpkeepError(f"This host has neither {' nor '.join(hosts.OWN_VARIABLES)}.{''.join(hints)}")
        environment = self.task_environment()
        if ignored := hosts.overriding(environment):
            self.warn(f"Ignored, as each cluster has its own kubeconfig: {', '.join(ignored)}.")
            environment = {name: value for name, value in environment.items() if name not in ignored}
        return lambda: NotingClient(api | kubeconfig.for_controller(self, api, environment), environment)

    def _write(self) -> dict[str, Any]:
        results = {name: plain(self.task_vars["hostvars"][name].get(READ) or {}) for name in self._hosts}
        found = rows.judged(
            [each.get("row") or rows.unread_row(name, cause_of(each)) for name, each in results.items()]
        )
        run, now = self.log.run(), time.time()
        if len(found) == 1:
            nothing = Snapshot(error=found[0]["error"])
            report = results[self.host_name].get("report") or assemble(run, [], nothing, nothing, now=now, moment="end")
            if cause := found[0]["failure"]:
                record_objection(report, cause)
            summary = artifacts(report, publish(self.log, report, report["failures"]))
        else:
            audit = views.assemble(run, found, now)
            files = store(run, audit, views.render_page(audit))
            self.progress(views.render_table(audit, files))
            summary = views.artifacts(audit, files)
        return {"objections": {row["name"]: row["failure"] for row in found if row["failure"]}, **as_artifact(summary)}
