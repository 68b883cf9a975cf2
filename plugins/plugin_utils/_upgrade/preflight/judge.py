"""Puts what was found on the hosts beside the cluster, and ends in each host's steps or in a list of problems."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.client import ApiError, Client
from ....module_utils._maintenance.pods import few
from ....module_utils._maintenance.reads import pods_on
from ..._inventory.settings import Settings
from ..cluster import Cluster, read_once_settled
from ..planning.way import Step, plan_way
from ..state import HostPlan
from . import cluster_checks, hand_edits, kubelet_restart
from .findings import Finding, conclude, triage
from .host_checks import Examination
from .skew import check_way


@dataclass
class Judge:
    examined: Sequence[Examination]  # the usable hosts
    settings: Settings
    phases: Collection[str]
    is_whole_inventory: bool

    def decide(self, connect: Callable[[], Client]) -> tuple[list[Step], list[Finding]]:
        hosts = [each.host for each in self.examined]
        findings = list(self._check_recycler_mends())
        platforms = {host.platform for host in hosts if host.is_node}
        if len(platforms) > 1:
            message = f"The hosts mix {few(sorted(platforms))}. Give each cluster an inventory."
            return [], [*findings, Finding("platform", message)]
        if not platforms:
            return [Step(None, [HostPlan(host) for host in hosts], Cluster({}))], findings
        platform = platforms.pop()
        try:
            client = connect()
            cluster = self._read(client, platform)
            way = plan_way(hosts, cluster, self.phases, self.settings.etcd_backup)
            for master in kubelet_restart.masters_restarted(way):
                findings += kubelet_restart.check_pods(master, pods_on(client, master.node_name))
            return way, [*findings, *check_way(way), *self._check_cluster(way[-1].work, cluster, platform)]
        except UpkeepError as error:
            unanswered = isinstance(error, ApiError) and error.status == 0
            fix = " Start it, or set upkeep_api_host to an address that the controller reaches." if unanswered else ""
            return [], [*findings, Finding("api", f"{error.message.rstrip('.')}.{fix}")]

    def conclude(self, findings: list[Finding], work: Sequence[HostPlan], warn: Callable[[str], None]) -> None:
        idle = {steps.host.name for steps in work if not (steps.node or steps.control_plane or steps.backup)}
        has_target = any(each.host.target for each in self.examined)
        upgrading = any(steps.node or steps.control_plane for steps in work) if work else has_target
        conclude(*triage(findings, self.settings.disabled_checks, upgrading, idle), warn)

    def _check_recycler_mends(self) -> Iterator[Finding]:
        left_out = "control_plane" not in self.phases
        fix = " That takes upgrade_control_plane, so run it first." if left_out else ""
        for each in self.examined:
            yield from (Finding("recycler", mend + fix, each.host.name, blocks=left_out) for mend in each.mends)

    def _read(self, client: Client, platform: str) -> Cluster:
        """A run that was killed may have left an API server or etcd restarting."""
        return read_once_settled(
            client,
            platform,
            self.settings.nodes_label if "nodes" in self.phases else None,
            lambda cluster: not any(finding.blocks for finding in self._check_control_plane(cluster, platform)),
            is_restarting=any(each.host.interrupted for each in self.examined),
        )

    def _check_control_plane(self, cluster: Cluster, platform: str) -> Iterator[Finding]:
        mended = [each.host.node_name for each in self.examined if each.mends]
        return cluster_checks.check_control_plane(cluster, platform, mended)

    def _check_cluster(self, work: list[HostPlan], cluster: Cluster, platform: str) -> Iterator[Finding]:
        yield from cluster_checks.check_inventory(work, cluster, self.is_whole_inventory)
        yield from cluster_checks.check_sources(work)
        yield from cluster_checks.check_nodes(work, cluster)
        yield from cluster_checks.check_other_work(work, cluster)
        yield from self._check_control_plane(cluster, platform)
        yield from cluster_checks.check_budgets(work, cluster)
        for each in self.examined:
            host, stored = each.host, cluster.kubeadm_version
            # Once kubeadm has stored a newer configuration, its changes cannot be told from an admin's.
            is_newer = stored == host.target or (stored in host.via and stored != host.version)
            for finding in hand_edits.check_kubelet(host.kubelet_config, cluster.kubelet_config):
                yield finding._replace(host=host.name, blocks=finding.blocks and not is_newer)
