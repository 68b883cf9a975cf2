"""Makes `upkeep_health_checks`: once before a run's first change, and after each batch."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils._checks import runner
from ...module_utils._checks.check import Check, Scope, Surroundings
from ...module_utils._errors import UpkeepError
from ...module_utils._kube.objects import Json
from ...module_utils._maintenance.pods import few
from ...module_utils._maintenance.reads import patiently, pods_on
from .._inventory.health_checks import NAME, typed
from .action import UpgradeAction
from .lock.cluster_lock import check_run_is_alive


class HealthChecks:
    def __init__(self, action: UpgradeAction, *, check_mode: bool) -> None:
        self._action, self._check_mode = action, check_mode
        self._checks: Sequence[Check] = typed(action.cluster.settings.health_checks)

    def before_a_change(self) -> None:
        """Later calls only stop a run in which they have failed, as max_fail_percentage may let it go on."""
        action = self._action
        if not self._checks:
            return
        with action.run_state.edit("health") as state:
            if "cause" not in state:
                runner.verify(self._checks, self._surroundings())
                nodes = sorted(node["metadata"]["name"] for node in patiently(lambda: action.client.list("v1", "Node")))
                pods = patiently(lambda: action.client.snapshot("v1", "Pod", "kube-system", {}, _name)[0])
                cause = self._first_failure(Scope(nodes, pods), None)
                state["cause"] = cause and f"Before any change, {cause}. Mend that, or change {NAME}."
        if state["cause"]:
            raise UpkeepError(state["cause"])

    def after_batch(self, batch: Sequence[str]) -> None:
        action = self._action
        if not self._checks or self._check_mode:
            return
        with action.run_state.edit("health") as state:
            state.update(nodes=sorted({*state.get("nodes", ()), *batch}), batches=state.get("batches", 0) + 1)
            pods = patiently(lambda: sorted(_name(pod) for node in batch for pod in pods_on(action.client, node)))
            cause = self._first_failure(Scope(state["nodes"], pods), state["batches"])
            state["cause"] = cause and f"After {few(batch)}, {cause}. Once it holds, the same command goes on."
        if state["cause"]:
            raise UpkeepError(state["cause"])

    def _first_failure(self, scope: Scope, batch: int | None) -> str | None:
        action, checks = self._action, self._checks
        if self._check_mode and (commands := [check.name for check in checks if check.kind == "command"]):
            action.warn(f"Check mode runs no command, so these checks were not made: {few(commands)}.")
            checks = [check for check in checks if check.kind != "command"]
        results = list(runner.run(checks, self._surroundings(), scope, action.progress))
        action.note("checks", checks=[result.record("the cluster", batch) for result in results])
        return next((result.cause for result in results if result.failed), None)

    def _surroundings(self) -> Surroundings:
        return Surroundings(self._action.client, self._action.task_environment(), check_run_is_alive)


def _name(pod: Json) -> str:
    return str(pod["metadata"]["name"])
