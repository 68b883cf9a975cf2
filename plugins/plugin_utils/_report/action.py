"""What the report's two actions share."""

from __future__ import annotations

import re
import time
from pathlib import Path
from typing import Any

from ansible import context

from .._actions.base import ClusterAction
from .._inventory.variables import Variables
from .cluster import take_snapshot
from .events import Run, Snapshot
from .publish import this_run
from .run_log import RunLog

DEFAULT_DIRECTORY = "upkeep-reports"
SHARED_OPTIONS = {
    "has_api": {"type": "bool", "default": False},
    "namespace": {"type": "str"},
    "fail_on": {"type": "list", "elements": "str", "default": []},
}


class ReportAction(ClusterAction):
    def open_log(self, task_vars: dict[str, Any]) -> RunLog:
        log = this_run()
        log.begin(lambda: Run(_playbook_name(), time.time(), _is_check_run(), self._directory(task_vars)))
        return log

    def snapshot(self, *, with_pods: bool) -> Snapshot:
        return take_snapshot(lambda: self.client, (self.params["namespace"] or "").strip() or None, with_pods=with_pods)

    def _directory(self, task_vars: dict[str, Any]) -> str:
        # localhost is in no group, so it borrows the first master's variables.
        source = (task_vars["groups"].get("masters") or [task_vars["inventory_hostname"]])[0]
        given = Variables(self._templar, task_vars, source)("upkeep_report_dir")
        return str(Path(str(given or "").strip() or DEFAULT_DIRECTORY).expanduser().absolute())


def _playbook_name() -> str:
    """`upgrade`, for upkeep.cluster.upgrade as for project/upgrade.yml."""
    given = Path(context.CLIARGS["args"][0]).name
    return re.sub(r"^upkeep\.cluster\.|\.ya?ml$", "", given)


def _is_check_run() -> bool:
    return bool(context.CLIARGS["check"])
