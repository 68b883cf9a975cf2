"""The base of the upgrade's actions, which get the typed values of state.py as arguments."""

from __future__ import annotations

from functools import cached_property

from .._platforms.base import Platform
from .._platforms.detect import PLATFORMS
from .._report.action import ReportedAction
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
