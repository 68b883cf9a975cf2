"""The base for an action whose work can run in this process, or in its module on another host."""

from __future__ import annotations

import os
import sys
from typing import Any

from ...module_utils._kube.libraries import MISSING_LIBRARY
from ...module_utils._rollout.output.redaction import invocation
from . import kubeconfig
from .base import ClusterAction

# These are honoured in this process. For a module, Ansible would print them at -vvv, with a proxy's password.
_CONNECTION_VARIABLES = ("K8S_AUTH_", "KUBECONFIG", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY")


class DualAction(ClusterAction):
    _requires_connection = True
    _supports_async = True

    def runs_here(self, task_vars: dict[str, Any]) -> bool:
        """In-process is faster and can show progress, but is only right where the module would run the same."""
        if not self._is_local() or self._task.async_val:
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

    def _prepare(self, task_vars: dict[str, Any]) -> None:
        if self.runs_here(task_vars):
            self.params |= kubeconfig.for_controller(self, self.params, self.task_environment())
        else:
            variables = self.task_environment() if self._is_local() else self._environment_keyword()
            self.params |= kubeconfig.for_host(self, self.params, variables)

    def _is_local(self) -> bool:
        return self._connection.transport in ("local", "ansible.builtin.local")

    def _sets_process_environment(self) -> bool:
        """Python and its libraries read the process's variables, which a task's `environment` never reaches."""
        return any(
            os.environ.get(name) != value and not name.upper().startswith(_CONNECTION_VARIABLES)
            for name, value in self.task_environment().items()
        )
