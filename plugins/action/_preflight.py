"""Judges all hosts and the cluster together, once. Its result is `__upkeep_plan`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar

from ..module_utils._maintenance.marks import taking_pods
from ..module_utils._maintenance.reads import patiently
from ..module_utils._maintenance.workloads.reader import read_all
from ..module_utils._rollout.options import Selection
from ..module_utils._rollout.workloads.daemonset.info import describe_daemonsets
from ..plugin_utils._actions.base import plain
from ..plugin_utils._inventory.access import ClusterAccess
from ..plugin_utils._inventory.lookup import VERSION
from ..plugin_utils._inventory.node_hosts import GROUPS
from ..plugin_utils._platforms.kubeadm import BINARY_FILES, binary_url
from ..plugin_utils._upgrade.action import UpgradeAction
from ..plugin_utils._upgrade.health_checks import HealthChecks
from ..plugin_utils._upgrade.node.moved import note_start
from ..plugin_utils._upgrade.planning import drains, legs, plays
from ..plugin_utils._upgrade.planning.way import Step
from ..plugin_utils._upgrade.preflight import binaries
from ..plugin_utils._upgrade.preflight.findings import UNEXAMINED, Finding
from ..plugin_utils._upgrade.preflight.host_checks import Examination
from ..plugin_utils._upgrade.preflight.judge import Judge
from ..plugin_utils._upgrade.state import HostPlan, Plays, UpgradePlan


class ActionModule(UpgradeAction):
    _requires_connection = True
    argument_spec: ClassVar[dict[str, Any]] = {
        "phases": {"type": "list", "elements": "str", "choices": ["control_plane", "nodes"]},
        "plan": {"type": "dict"},
    }
    argument_rules: ClassVar[dict[str, Any]] = {"required_one_of": [("phases", "plan")]}

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        if params["plan"]:
            plan = self._complete(list(self.plan.steps.values()), self.plan.plays)
            return asdict(plan if plan.plays == self.plan.plays else self._with_drains(plan)[0])
        way, hosts = self._judge(params["phases"])
        if self.task_vars.get("__upkeep_changes_hosts"):
            self.hold_lock()
        HealthChecks(self, check_mode=self.task_vars["ansible_check_mode"]).before_a_change()
        plan, lines = self._with_drains(legs.add_legs(self._complete(way[-1].work, hosts), way))
        of_hosts = [plays.describe(steps, plan.on_the_way.values()) for steps in plan.steps.values()]
        self.show_list("Plan:", of_hosts)
        if plan.plays.legs:
            self.show_list("Legs:", legs.describe(plan))
        self.show_list("Drains:", lines)
        if self.task_vars["ansible_check_mode"]:
            plan.plays.legs = []  # no step leaves what the next one looks for
        return asdict(plan)

    def _judge(self, phases: list[str]) -> tuple[list[Step], Plays]:
        hostvars, names = self.task_vars["hostvars"], self.task_vars["ansible_play_hosts_all"]
        # As an argument, every host's answer would go through Jinja.
        answers = {str(name): plain(hostvars[name].get("__preflight_host", {})) for name in names}
        examined = [Examination.of(answer) for answer in answers.values() if "host" in answer]
        usable = [each for each in examined if each.usable]
        first_node = next((each.host.name for each in usable if each.host.is_node), self.host_name)
        settings = ClusterAccess.of(plain(hostvars[first_node]["__upkeep_cluster"])).settings
        groups = self.task_vars["groups"]
        everyone = {name for group in GROUPS for name in groups.get(group, ())}
        is_whole = everyone <= {each.host.name for each in usable}

        judge = Judge(usable, settings, phases, is_whole)
        way, of_cluster = judge.decide(lambda: self.client)
        work = way[-1].work if way else []
        findings = [finding for each in examined for finding in each.findings]
        findings += [Finding("inventory", UNEXAMINED, name) for name in answers if "host" not in answers[name]]
        judge.conclude([*findings, *of_cluster, *self._check_binaries(work, usable)], work, self.warn)
        for steps in (steps for step in way for steps in step.work):
            steps.host.kubelet_config = {}  # it has served its purpose, and the plan goes to every host
            steps.stops, steps.is_checked = bool(settings.stop_at), bool(self.cluster.settings.health_checks)
        return way, plays.first_plays(work, phases, settings, is_whole=is_whole)

    def _check_binaries(self, work: Sequence[HostPlan], examined: Sequence[Examination]) -> Iterator[Finding]:
        wanted = {steps.host.name: [*steps.fetches, str(steps.host.target)] for steps in work if steps.downloads}
        patterns = {each.host.name: each.binaries for each in examined if each.binaries and each.host.name in wanted}
        for folder in sorted({patterns[name].replace(VERSION, each) for name in patterns for each in wanted[name]}):
            yield from binaries.check_folder(Path(folder))
        for version in sorted({version for versions in wanted.values() for version in versions}):
            if (settings := self.cluster.settings.at(version)).binaries_are_remote:
                answers = {file: self._ask(binary_url(settings, file)) for file in BINARY_FILES}
                yield from binaries.check_downloads(answers, version)

    def _ask(self, url: str) -> dict[str, Any]:
        """From a host, as the controller may not reach it."""
        return self.call("ansible.builtin.uri", {"url": url, "method": "HEAD"}, check_mode=False)

    def _complete(self, work: list[HostPlan], hosts: Plays) -> UpgradePlan:
        daemonsets = describe_daemonsets(self.client, Selection(), self.warn) if plays.covers_nodes(work) else []
        return plays.complete(work, daemonsets, hosts, check_mode=self.task_vars["ansible_check_mode"])

    def _with_drains(self, plan: UpgradePlan) -> tuple[UpgradePlan, list[str]]:
        if not (plan.plays.master_nodes or plan.plays.workers):
            return plan, []
        pods, workloads, nodes = patiently(lambda: read_all(self.client))
        note_start(self.run_state, workloads)
        plan, account = drains.plan_drains(
            plan, pods, workloads, taking_pods(nodes), self.cluster.settings.ignored_workloads
        )
        self.note("plan", plan=account)
        return plan, list(drains.describe(account))
