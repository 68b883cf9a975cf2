"""The base of the upgrade's actions, which get the typed values of state.py as arguments."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from ...module_utils._maintenance.reads import patiently
from .._actions import kubeconfig
from .._platforms.base import Platform
from .._platforms.detect import PLATFORMS
from .._report.action import ReportedAction
from .lock import cluster_lock
from .node import pending
from .run_state import RunState
from .state import HostPlan, UpgradePlan


class UpgradeAction(ReportedAction):
    @cached_property
    def steps(self) -> HostPlan:
        return HostPlan.of(self.params["steps"])

    @cached_property
    def plan(self) -> UpgradePlan:
        return UpgradePlan.of(self.params["plan"])

    @property
    def platform(self) -> Platform:
        return PLATFORMS[self.cluster.platform]

    @cached_property
    def run_state(self) -> RunState:
        return RunState(self.client.transport.server)

    def hold_lock(self) -> None:
        """Takes the cluster's lock, or makes sure that this run still has it."""
        if self._task.check_mode:
            return
        self.client.before_write = lambda _: cluster_lock.check_run_is_alive()
        if self.run_state.read("lock"):
            cluster_lock.check(self.run_state, self.client)
            return
        environment = self.task_environment()
        params = self.cluster.api | kubeconfig.for_controller(self, self.cluster.api, environment)
        cluster_lock.take(self.run_state, params, environment, f"the playbook {self.log.run().playbook}")

    def show_list(self, title: str, lines: Iterable[str]) -> None:
        if listed := list(lines):
            self.progress("\n  ".join([title, *listed]))

    def nodes_to_drain(self, *, is_upgrade: bool) -> dict[str, str]:
        """By host: those of the upgrade's plan, or else of the play."""
        if is_upgrade:
            return pending.of_plan(self.task_vars["__upkeep_plan"])
        nodes = {node["metadata"]["name"] for node in patiently(lambda: self.client.list("v1", "Node"))}
        return pending.by_name(self.task_vars["ansible_play_hosts"], nodes)
