"""Runs a command that changes a host."""

from __future__ import annotations

import shlex
from typing import Any, ClassVar

from ..module_utils._errors import UpkeepError
from ..plugin_utils._actions.base import ControllerAction
from ..plugin_utils._host.shell import EXCLUSIVELY, role_script, run, shell_command


class ActionModule(ControllerAction):
    _requires_connection = True
    argument_spec: ClassVar[dict[str, Any]] = {
        "argv": {"type": "list", "elements": "str", "default": []},
        "script": {"type": "str"},
    }

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if self._task.check_mode:
            return {"changed": True, "stdout": ""}
        script, argv = params["script"], params["argv"]
        command = shell_command(role_script(self, script), argv) if script else argv
        outcome = run(self, shell_command(EXCLUSIVELY, command))
        if outcome.status:
            shown = shlex.join([script, *argv] if script else argv)
            raise UpkeepError(
                f"`{shown}` failed on {task_vars['inventory_hostname']} (exit {outcome.status}).\n{outcome.tail()}",
                changed=True,
                stdout=outcome.stdout,
            )
        return {"changed": True, "stdout": outcome.stdout}
