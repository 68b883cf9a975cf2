"""Picks one host's steps from the plan. Its result is `__upkeep_steps`."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._actions.base import plain
from ..plugin_utils._report.action import ReportedAction


class ActionModule(ReportedAction):
    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        # As an argument, ansible-core 2.16 would walk the whole plan for each host.
        return dict(plain(self.task_vars["__upkeep_plan"]["steps"][self.host_name]))
