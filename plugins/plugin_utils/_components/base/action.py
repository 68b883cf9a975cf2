"""The base of the component roles' actions."""

from __future__ import annotations

from pathlib import Path
from typing import ClassVar

from ansible.module_utils.common.yaml import yaml_load

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.objects import Json
from ....module_utils._rollout.options import ARGUMENT_SPEC, Options
from ..._actions.arguments import validated
from ..._actions.base import ROLLOUT
from ..._inventory.variables import Variables
from ..._report.action import ReportedAction
from ..._report.results import rollouts_of
from .run import Run

ROLES = Path(__file__).parents[4] / "roles"
ROLLOUT_OPTIONS = (
    "batches",
    "max_unavailable",
    "topology_key",
    "canary_selector",
    "checks",
    "soak",
    "max_pod_failures",
    "max_failed_nodes",
    "prepull",
    "on_selector_change",
    "rollback",
    "wait_timeout",
)
OTHER_CLUSTER = {"kubeconfig", "context", "host"}


def _checked(name: str, options: Json) -> Json:
    """Checked here, because a role's first write can come before the rollout that takes these."""
    typed = validated(options, {option: ARGUMENT_SPEC[option] for option in ROLLOUT_OPTIONS}, f"{name}: ")
    try:
        Options.parse(validated(options | {"definition": []}, ARGUMENT_SPEC))
    except UpkeepError as error:
        raise UpkeepError(f"{name}: {error.message}") from None
    return typed


class ComponentAction(ReportedAction):
    """Reads the role's variables, and calls the rollout from within this task.

    As a task's arguments or loop items, the user's manifests would reach the output with their Secrets.
    """

    role: ClassVar[str]

    def manage(self, run: Run, variables: Json) -> None:
        raise NotImplementedError

    def work(self, params: Json) -> Json:
        task_vars = self.task_vars
        variables = self._variables(task_vars)
        name = f"{self.role}_rollout_options"
        options = variables.get(name, {})
        run = Run(
            connect=lambda: self.client,
            module=lambda arguments: self.roll_out(arguments, task_vars),
            options=options,
            wait_timeout=_checked(name, options)["wait_timeout"],
            check_mode=self._task.check_mode,
            warn=self.warn,
        )
        try:
            self.manage(run, variables)
        except UpkeepError as error:
            error.fields |= self._result(run)
            raise
        finally:
            if run.checks:
                self.note("checks", checks=run.checks)
        result = self._result(run)
        if not params.get("drain_only"):  # staging replaces no pod
            self.note("rollout", rollouts=rollouts_of(result))
        return result

    def credentials(self, arguments: Json) -> Json:
        """The cluster's auth options, unless the arguments name a cluster of their own."""
        return {} if OTHER_CLUSTER & arguments.keys() else self.cluster.api

    def roll_out(self, arguments: Json, task_vars: Json) -> Json:
        return self.run_action(ROLLOUT, self.credentials(arguments) | arguments, task_vars, action=ROLLOUT)

    def _variables(self, task_vars: Json) -> Json:
        specs = yaml_load((ROLES / self.role / "meta" / "argument_specs.yml").read_bytes())
        spec = specs["argument_specs"]["main"]["options"]
        # A play on localhost does not see [OSEv3:vars].
        master = next(iter(task_vars["groups"].get("masters", [])), task_vars["inventory_hostname"])
        values = validated(Variables(self._templar, task_vars, master).of_role(spec), spec, f"Role {self.role}: ")
        return {name: value for name, value in values.items() if value is not None}

    def _result(self, run: Run) -> Json:
        diff = {"diff": run.diffs} if self._task.diff else {}
        releases = {"releases": run.releases} if run.releases else {}
        checks = {"checks": run.checks} if run.checks else {}
        return {"changed": run.changed, "daemonsets": run.daemonsets, **releases, **checks, **diff}
