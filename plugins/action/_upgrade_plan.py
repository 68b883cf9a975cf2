"""Completes the plan with the drain-only DaemonSets, and prints it."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any, ClassVar

from ..plugin_utils._actions.base import ControllerAction
from ..plugin_utils._upgrade.planning.plays import add_stale_pods, describe, hosts_of_plays
from ..plugin_utils._upgrade.planning.steps import Steps


class ActionModule(ControllerAction):
    argument_spec: ClassVar[dict[str, Any]] = {
        "work": {"type": "list", "elements": "dict", "required": True},
        "daemonsets": {"type": "list", "elements": "dict", "default": []},
        "show": {"type": "bool", "default": True},
    }

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        work = [Steps.of(data) for data in params["work"]]
        add_stale_pods(work, params["daemonsets"])
        if params["show"]:
            self.progress("\n  ".join(["Plan:", *map(describe, work)]))
        return {
            "steps": {steps.host.name: asdict(steps) for steps in work},
            "installs": any(steps.programs for steps in work),
            "plays": hosts_of_plays(work),
        }
