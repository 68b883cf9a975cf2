"""The base for an action whose work can run in this process, or in its module on another host."""

from __future__ import annotations

import os
import sys
from typing import Any

from ...module_utils._kube.credentials import MISSING_LIBRARY
from ...module_utils._rollout.output.redaction import invocation
from .base import ClusterAction


class DualAction(ClusterAction):
    _requires_connection = True
    _supports_async = True

    def runs_here(self, task_vars: dict[str, Any]) -> bool:
        """In-process is faster and can show progress, but is only right where the module would run the same."""
        if self._connection.transport not in ("local", "ansible.builtin.local") or self._task.async_val:
            return False
        if self._connection.become or MISSING_LIBRARY or self._sets_process_environment():
            return False
        delegated = task_vars.get("ansible_delegated_vars", {}).get(self._task.delegate_to)
        interpreter = (delegated or task_vars).get("ansible_python_interpreter")
        return interpreter is None or str(self._templar.template(interpreter)) == sys.executable

    def run_module(self, name: str, task_vars: dict[str, Any], **overrides: Any) -> dict[str, Any]:
        wrap_async = bool(self._task.async_val) and not self._connection.has_native_async
        given = {**{option: self.params[option] for option in self._spec()}, **overrides}
        arguments = {option: value for option, value in given.items() if value is not None}
        try:
            result: dict[str, Any] = self._execute_module(name, arguments, task_vars=task_vars, wrap_async=wrap_async)
        finally:
            if not wrap_async:
                self._remove_tmp_path(self._connection._shell.tmpdir)
        result["invocation"] = invocation(self.params)
        return result

    def _sets_process_environment(self) -> bool:
        """A kubeconfig's exec plugin inherits the process's variables, such as AWS_PROFILE."""
        return any(
            os.environ.get(name) != value and not name.upper().startswith("K8S_AUTH_") and name != "KUBECONFIG"
            for name, value in self.task_environment().items()
        )
