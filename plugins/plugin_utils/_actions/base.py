"""Bases for action plugins that do their work on the controller."""

from __future__ import annotations

import gc
import json
import os
from functools import cached_property
from typing import Any, ClassVar

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ...module_utils._errors import UpkeepError
from ...module_utils._kube.auth import AUTH_ARGUMENT_SPEC
from ...module_utils._kube.client import Client
from . import kubeconfig
from .arguments import validated

ROLLOUT = "upkeep.cluster.k8s_daemonset_rollout"


def plain(value: Any) -> Any:
    """Task arguments as built-in types. Ansible's are tagged subclasses, and a vaulted value is no string at all."""
    return json.loads(json.dumps(value, default=str))


class ControllerAction(ActionBase):
    """Validates the arguments, calls `execute`, and turns an UpkeepError into a failed task."""

    argument_spec: ClassVar[dict[str, Any]] = {}
    # Further arguments of ArgumentSpecValidator, such as `mutually_exclusive`.
    argument_rules: ClassVar[dict[str, Any]] = {}
    _requires_connection = False

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        gc.freeze()  # or each collection in this fork walks, and so copies, all that Ansible has loaded
        gc.set_threshold(100_000)  # or a page of pods is walked again and again while it is decoded
        self._warnings: dict[str, None] = {}
        try:
            self.params = self._validated()
            self._prepare(task_vars or {})
            result = {"changed": False, **self.execute(self.params, task_vars or {})}
        except UpkeepError as error:
            result = {"changed": False, **error.fields, "failed": True, "msg": error.message}
        if self._warnings:
            result["warnings"] = [*result.get("warnings", ()), *self._warnings]
        return result

    def warn(self, text: str) -> None:
        self._warnings[text] = None

    def progress(self, line: str) -> None:
        if not self._task.no_log:
            Display().display(line)

    def task_environment(self) -> dict[str, str]:
        """The process's variables with the task's `environment`, which never reaches os.environ."""
        return {**os.environ, **self._environment_keyword()}

    def connect(self, params: dict[str, Any]) -> Client:
        """A client in this process, for the auth options in `params`."""
        environment = self.task_environment()
        return Client(params | kubeconfig.for_controller(self, params, environment), environment)

    def run_action(self, name: str, args: dict[str, Any], task_vars: dict[str, Any], **keywords: Any) -> dict[str, Any]:
        """Run another action as part of this task. `keywords` replace those of the task."""
        task = self._task.copy()
        for keyword, value in {"args": args, **keywords}.items():
            setattr(task, keyword, value)
        action = self._shared_loader_obj.action_loader.get(
            name,
            task=task,
            connection=self._connection,
            play_context=self._play_context,
            loader=self._loader,
            templar=self._templar,
            shared_loader_obj=self._shared_loader_obj,
        )
        return dict(action.run(task_vars=task_vars))

    def _environment_keyword(self) -> dict[str, str]:
        environment: dict[str, Any] = {}
        self._compute_environment_string(environment)
        return {name: str(value) for name, value in environment.items()}

    def _prepare(self, task_vars: dict[str, Any]) -> None:
        """May complete `params` before `execute` gets them."""

    def _spec(self) -> dict[str, Any]:
        return self.argument_spec

    def _validated(self) -> dict[str, Any]:
        return validated(plain(self._task.args), self._spec(), **self.argument_rules)


class ClusterAction(ControllerAction):
    """Also takes the auth options, and connects on first use of `client`."""

    @cached_property
    def client(self) -> Client:
        return self.connect(self.params)

    def _spec(self) -> dict[str, Any]:
        return {**AUTH_ARGUMENT_SPEC, **self.argument_spec}
