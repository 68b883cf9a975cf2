"""Picks one host's steps from the plan. Jinja in ansible-core 2.16 would walk the whole plan for each host."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._actions.base import ControllerAction, plain


class ActionModule(ControllerAction):
    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        return dict(plain(task_vars["__preflight_plan"]["steps"][task_vars["inventory_hostname"]]))
