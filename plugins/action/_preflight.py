"""Judges all hosts and the cluster together, once."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, ClassVar

from ..module_utils._errors import UpkeepError
from ..module_utils._kube.client import ApiError
from ..module_utils._kube.objects import Json
from ..plugin_utils._actions.base import ClusterAction, plain
from ..plugin_utils._upgrade.cluster import RESTART_SECONDS, Cluster, patiently, read_cluster
from ..plugin_utils._upgrade.host import Host
from ..plugin_utils._upgrade.planning.steps import Steps, decide
from ..plugin_utils._upgrade.preflight import binaries, cluster_checks, hand_edits
from ..plugin_utils._upgrade.preflight.findings import Finding, some, triage
from ..plugin_utils._upgrade.preflight.skew import check_skew

PROBLEMS_SHOWN = 50
BLIP_SECONDS = 20  # one failed probe is no reason to stop


class ActionModule(ClusterAction):
    argument_spec: ClassVar[dict[str, Any]] = {
        "phases": {"type": "list", "elements": "str", "choices": ["control_plane", "nodes"], "required": True},
        "downloads": {"type": "list", "elements": "dict", "default": []},
    }

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        hostvars = task_vars["hostvars"]
        answers = {
            name: plain(hostvars[name].get("__preflight_host", {})) for name in task_vars["ansible_play_hosts_all"]
        }
        self.examined = {name: answer for name, answer in answers.items() if answer.get("usable")}
        findings = [Finding(*finding) for answer in answers.values() for finding in answer.get("findings", ())]
        findings += [
            Finding("inventory", "could not be examined: see its error above. Mend that, or use --limit.", name)
            for name, answer in answers.items()
            if "host" not in answer
        ]
        findings += self._check_recycler_mends()
        hosts = [Host(**answer["host"]) for answer in self.examined.values()]
        speaker = next((host.name for host in hosts if host.is_node), task_vars["inventory_hostname"])
        self.settings = plain(hostvars[speaker]["__cluster_facts_settings"])
        is_whole = len(hosts) == len(answers) and not task_vars.get("ansible_limit")
        work, of_cluster = self._judge(hosts, is_whole)
        self._conclude([*findings, *of_cluster, *self._check_binaries(work, hostvars)], work, hosts)
        # The kubelet's configuration has served its purpose, and the plan goes to every host.
        return {
            "work": [asdict(replace(steps, host=replace(steps.host, kubelet_config={}))) for steps in work],
            "covers_nodes": any("node" in steps.covers for steps in work),
            "batches": {key: self.settings[f"nodes_{key}"] for key in ("serial", "max_fail_percentage")},
        }

    def _check_recycler_mends(self) -> Iterator[Finding]:
        left_out = "control_plane" not in self.params["phases"]
        fix = " That takes upgrade_control_plane, so run it first." if left_out else ""
        for name, answer in self.examined.items():
            yield from (Finding("recycler", mend + fix, name, blocks=left_out) for mend in answer["mends"])

    def _judge(self, hosts: list[Host], is_whole: bool) -> tuple[list[Steps], list[Finding]]:
        platforms = {host.platform for host in hosts if host.is_node}
        if len(platforms) > 1:
            return [], [
                Finding("platform", f"The hosts mix {some(sorted(platforms))}. Give each cluster an inventory.")
            ]
        if not platforms:
            return [Steps(host) for host in hosts], []
        platform = platforms.pop()
        try:
            cluster = self._read(platform, after_interruption=any(host.interrupted for host in hosts))
            work = decide(hosts, cluster, self.params["phases"], self.settings["etcd_backup"])
            return work, list(self._check_cluster(work, cluster, platform, is_whole))
        except UpkeepError as error:
            unanswered = isinstance(error, ApiError) and error.status == 0
            fix = " Start it, or set upkeep_api_host to an address that the controller reaches." if unanswered else ""
            return [], [Finding("api", f"{error.message.rstrip('.')}.{fix}")]

    def _read(self, platform: str, after_interruption: bool) -> Cluster:
        """A run that was killed may have left an API server or etcd restarting."""
        label = self.settings["nodes_label"] if "nodes" in self.params["phases"] else None
        deadline = time.monotonic() + (RESTART_SECONDS if after_interruption else BLIP_SECONDS)
        patience = RESTART_SECONDS if after_interruption else 0
        while True:
            cluster = patiently(lambda: read_cluster(self.client, platform, label), patience)
            restarting = any(finding.blocks for finding in self._check_control_plane(cluster, platform))
            if not restarting or time.monotonic() >= deadline:
                return cluster
            time.sleep(2)

    def _check_control_plane(self, cluster: Cluster, platform: str) -> Iterator[Finding]:
        mended = [answer["host"]["node_name"] for answer in self.examined.values() if answer["mends"]]
        return cluster_checks.check_control_plane(cluster, platform, mended)

    def _check_cluster(self, work: list[Steps], cluster: Cluster, platform: str, is_whole: bool) -> Iterator[Finding]:
        yield from check_skew(work, cluster)
        yield from cluster_checks.check_inventory(work, cluster, is_whole)
        yield from cluster_checks.check_sources(work)
        yield from cluster_checks.check_nodes(work, cluster)
        yield from self._check_control_plane(cluster, platform)
        yield from cluster_checks.check_budgets(work, cluster)
        for host in (steps.host for steps in work):
            patches = self.examined[host.name]["patches"]
            for finding in hand_edits.check_kubelet(host.kubelet_config, cluster.kubelet_config, patches):
                # Once kubeadm has stored a newer configuration, its changes cannot be told from an admin's.
                yield finding._replace(host=host.name, blocks=finding.blocks and cluster.kubeadm_version != host.target)

    def _check_binaries(self, work: Sequence[Steps], hostvars: Json) -> Iterator[Finding]:
        wanted = [hostvars[steps.host.name]["__cluster_facts_settings"] for steps in work if steps.downloads]
        for folder in sorted(
            {each["binaries"] for each in wanted if each["binaries"] and not each["binaries_are_remote"]}
        ):
            yield from binaries.check_folder(Path(folder))
        if wanted:
            yield from binaries.check_downloads(self.params["downloads"])

    def _conclude(self, findings: list[Finding], work: Sequence[Steps], hosts: Sequence[Host]) -> None:
        idle = {steps.host.name for steps in work if not (steps.node or steps.control_plane or steps.backup)}
        upgrading = any(steps.node or steps.control_plane for steps in work) if work else any(h.target for h in hosts)
        problems, warnings = triage(findings, self.settings["disabled_checks"], upgrading, idle)
        for warning in warnings[:PROBLEMS_SHOWN]:
            self.warn(warning)
        if problems:
            count = f"{len(problems)} problem{'s' * (len(problems) > 1)}"
            lines = "".join(f"\n- {problem}" for problem in problems[:PROBLEMS_SHOWN])
            raise UpkeepError(f"Preflight found {count}, and changed nothing.{lines}")
