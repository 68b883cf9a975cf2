"""The steps of patch_nodes that concern all of its hosts. The result of `plan` is `__upkeep_plan`."""

from __future__ import annotations

import os
import socket
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar

from ..module_utils._errors import UpkeepError
from ..module_utils._kube.objects import Json
from ..module_utils._maintenance import marks, readiness
from ..module_utils._maintenance.pods import few
from ..module_utils._maintenance.reads import patiently
from ..module_utils._maintenance.waiting import wait_until_healthy
from ..module_utils._maintenance.workloads.baseline import highest
from ..module_utils._maintenance.workloads.reader import read_all
from ..module_utils._maintenance.workloads.recovery import Recovery
from ..plugin_utils._actions.base import plain
from ..plugin_utils._inventory.settings import Settings
from ..plugin_utils._patch import checks, planning
from ..plugin_utils._patch.order import in_order
from ..plugin_utils._patch.progress import stored_as
from ..plugin_utils._patch.state import Examination
from ..plugin_utils._upgrade.action import UpgradeAction
from ..plugin_utils._upgrade.cluster import Cluster, read_nodes, read_once_settled
from ..plugin_utils._upgrade.health_checks import HealthChecks
from ..plugin_utils._upgrade.node import moved, verify
from ..plugin_utils._upgrade.planning import drains
from ..plugin_utils._upgrade.preflight import cluster_checks
from ..plugin_utils._upgrade.preflight.findings import OF_UPGRADES, UNEXAMINED, Finding, conclude, is_disabled, triage
from ..plugin_utils._upgrade.state import HostPlan

BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class ActionModule(UpgradeAction):
    argument_spec: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "choices": ["plan", "next_batch", "verify"], "required": True},
        "plan": {"type": "dict"},
    }

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        result: Json = getattr(self, f"_{params['step']}")()
        return result

    def _plan(self) -> Json:
        hostvars, groups = self.task_vars["hostvars"], self.task_vars["groups"]
        answers = {
            str(name): plain(hostvars[name].get("__node_maintenance_examined", {}))
            for name in self.task_vars["ansible_play_hosts_all"]
        }
        examined = {name: Examination.of(answer) for name, answer in answers.items() if "host" in answer}
        settings = self.cluster.settings
        cluster = self._read(list(examined.values()), settings)
        is_whole = {*groups["masters"], *groups.get("nodes", ())} <= examined.keys()
        findings = [Finding("inventory", UNEXAMINED, name) for name in answers if name not in examined]
        findings += cluster_checks.check_inventory(
            [HostPlan(each.host) for each in examined.values()], cluster, is_whole
        )

        chosen = planning.chosen(examined.values(), cluster)
        work = planning.decide(chosen, cluster.nodes)
        pods, workloads, nodes = patiently(lambda: read_all(self.client))
        for steps, found in zip(work, chosen, strict=True):
            findings += [*found.findings, *checks.check_host(steps, found, cluster.nodes[found.host.node_name])]
        boot_ids = {name: each.system.boot_id for name, each in examined.items()}
        findings += checks.check_controller(work, boot_ids, _controller(), pods)
        findings += checks.check_cluster(work, cluster, self.cluster.platform)
        self._conclude(findings, settings, has_work=any(steps.node for steps in work))

        self.hold_lock()
        HealthChecks(self, check_mode=self._task.check_mode).before_a_change()
        moved.note_start(self.run_state, workloads)
        places, ignored = marks.taking_pods(nodes), settings.ignored_workloads
        plan, account = in_order(
            work,
            checks.unfinished(cluster.nodes),
            settings,
            lambda part: drains.plan_drains(part, pods, workloads, places, ignored),
        )
        patches = [planning.patch_of(steps, found) for steps, found in zip(work, chosen, strict=True)]
        self.note("plan", plan={**account, "patches": patches})
        self.show_list("Plan:", map(planning.describe, work, patches))
        self.show_list("Packages:", planning.describe_packages(patches))
        self.show_list("Drains:", drains.describe(account))
        if self._task.check_mode:
            plan.plays.workers = []
        return asdict(plan)

    def _read(self, examined: Sequence[Examination], settings: Settings) -> Cluster:
        """A master that has just booted may still be starting its API server."""
        platform = self.cluster.platform
        is_starting = any(each.host.is_master and each.system.uptime < planning.RECENT_SECONDS for each in examined)
        return read_once_settled(
            self.client,
            platform,
            settings.nodes_label,
            lambda cluster: not any(cluster_checks.check_control_plane(cluster, platform, ())),
            is_restarting=is_starting,
        )

    def _conclude(self, findings: list[Finding], settings: Settings, *, has_work: bool) -> None:
        # `*` must not reach the checks of the packages and the controller.
        disabled = [check for check in OF_UPGRADES if is_disabled(check, settings.disabled_checks)]
        conclude(*triage(findings, disabled, has_work), self.warn)

    def _next_batch(self) -> Json:
        """Ansible would go on within max_fail_percentage. A batch that fails whole ends the playbook."""
        hostvars, batch = self.task_vars["hostvars"], self.task_vars["ansible_play_batch"]
        with self.run_state.edit("patched") as state:
            earlier = state.setdefault("nodes", [])
            state["nodes"] = [*earlier, *(str(hostvars[host]["__upkeep_cluster"]["node_name"]) for host in batch)]
        if lost := checks.not_back(self._nodes().values(), earlier):
            raise UpkeepError(f"{few(lost)} has not come back from patching, so no other node is touched.")
        return {}

    def _verify(self) -> Json:
        if self._task.check_mode:
            return {}
        # A host that failed has been reported already.
        alive, settings = set(self.task_vars["ansible_play_hosts"]), self.cluster.settings
        work = [steps for name, steps in self.plan.steps.items() if name in alive]
        busy = [steps for steps in self.plan.steps.values() if steps.node]
        if lost := checks.not_back(self._nodes().values(), {steps.host.node_name for steps in busy}):
            raise UpkeepError(f"{few(lost)} has not come back from patching.")

        def look() -> Iterator[str]:
            nodes = self._nodes()
            for steps in (each for each in work if each.node):
                yield from verify.kubelet(steps.host, nodes.get(steps.host.node_name))

        wait_until_healthy(look, None, self.progress, patience=settings.wait_timeout)
        evicted = [moved.so_far(self.run_state), readiness.owed(self._nodes().values())]
        Recovery(self.client, highest(evicted), settings.limits).wait(self.progress)
        for name in planning.to_forget(self._nodes(), {steps.host.node_name for steps in work}):
            self.hold_lock()
            marks.write(self.client, name, lambda _: stored_as(None), dry=False)
        return {}

    def _nodes(self) -> dict[str, Json]:
        return patiently(lambda: read_nodes(self.client))


def _controller() -> checks.Controller:
    return checks.Controller(
        BOOT_ID.read_text(encoding="ascii").strip() if BOOT_ID.exists() else None,
        socket.gethostname() if "KUBERNETES_SERVICE_HOST" in os.environ else None,
    )
