"""Decides what is left to do on each host, from the hosts and the cluster alone."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ....module_utils._kube.objects import Json
from ....module_utils._maintenance.marks import Mark, read_mark
from ....module_utils._maintenance.pods import is_serving, node_of
from ..._platforms.versions import kubelet_version, plain_version
from ..cluster import Cluster
from ..host import HostFacts
from ..state import POST_HOOK, UPGRADE, HostPlan
from ..static_pods import control_plane_pods, image_of


def decide(hosts: Sequence[HostFacts], cluster: Cluster, phases: Collection[str], backup: bool) -> list[HostPlan]:
    work = [HostPlan(host) for host in hosts]
    known = [
        steps for steps in work if steps.host.target and steps.host.is_node and steps.host.node_name in cluster.nodes
    ]
    masters = [steps for steps in known if steps.host.is_master and "control_plane" in phases]
    for steps in masters:
        steps.covers.append("control_plane")
        steps.control_plane = _control_plane_step(steps.host, cluster)
    _choose_who_applies(masters, cluster)
    # No kubelet may be newer than any API server, so a master's waits for the masters that this run leaves out.
    for steps in [*([] if left_behind(work, cluster) else masters), *_workers(known, cluster, phases)]:
        _decide_node(steps, cluster.nodes[steps.host.node_name])
    for steps in known:
        steps.downloads = steps.control_plane == UPGRADE or steps.programs
    if backup and any(steps.control_plane == UPGRADE for steps in masters):
        for steps in work:
            steps.backup = steps.host.is_master or (
                "etcd" in steps.host.roles and steps.host.traits.backs_up_etcd_hosts
            )
    return work


def left_behind(work: Sequence[HostPlan], cluster: Cluster) -> list[str]:
    """The Nodes whose control plane will still be old after this run."""
    model = next((steps.host for steps in work if steps.host.target and steps.host.is_node), None)
    if model is None:
        return []
    pods = control_plane_pods(cluster.static_pods, model.platform)
    old = {node_of(pod) for pod in pods if not model.is_target_image(image_of(pod))}
    old |= {steps.host.node_name for steps in work if steps.host.control_plane_is_old}
    old |= {name for name, node in cluster.nodes.items() if _from_mark(read_mark(node, "control_plane")) == UPGRADE}
    return sorted(old - {steps.host.node_name for steps in work if steps.control_plane == UPGRADE})


def _from_mark(mark: Mark | None) -> str | None:
    return None if mark is None else POST_HOOK if mark.finished else UPGRADE


def _control_plane_step(host: HostFacts, cluster: Cluster) -> str | None:
    running = [pod for pod in control_plane_pods(cluster.static_pods, host.platform) if node_of(pod) == host.node_name]
    if host.control_plane_is_old or not all(host.is_target_image(image_of(pod)) for pod in running):
        return UPGRADE
    return _from_mark(read_mark(cluster.nodes[host.node_name], "control_plane"))


def _choose_who_applies(masters: Sequence[HostPlan], cluster: Cluster) -> None:
    """One master runs `kubeadm upgrade apply`, which upgrades the cluster's shared configuration too."""
    if not masters or not masters[0].host.traits.has_kubeadm_config:
        return
    first = next((steps for steps in masters if steps.control_plane == UPGRADE), masters[0])
    # Where the first master's own mark is left, its `apply` may have been cut off after it stored the version.
    was_cut_off = first is masters[0] and first.control_plane == UPGRADE and not first.host.control_plane_is_old
    if cluster.kubeadm_version != first.host.target or was_cut_off:
        first.control_plane, first.kubeadm = UPGRADE, ["apply", f"v{first.host.target}", "--yes"]


def _workers(known: Sequence[HostPlan], cluster: Cluster, phases: Collection[str]) -> list[HostPlan]:
    workers = [steps for steps in known if not steps.host.is_master and "nodes" in phases]
    return [steps for steps in workers if cluster.labelled is None or steps.host.node_name in cluster.labelled]


def _decide_node(steps: HostPlan, node: Json) -> None:
    host, marked = steps.host, _from_mark(read_mark(node, "node"))
    if host.traits.nodes_report_version:
        runs_old = plain_version(kubelet_version(node)) != host.target
    else:
        runs_old = marked == UPGRADE
    steps.covers.append("node")
    steps.was_ready = is_serving(node)
    steps.programs = host.programs_are_old or runs_old
    steps.node = steps.node_without_pods = UPGRADE if steps.programs else marked
