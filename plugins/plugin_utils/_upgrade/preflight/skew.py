"""Kubernetes' version skew policy, applied to a planned upgrade."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....module_utils._kube.objects import dig
from ....module_utils._maintenance.pods import few, node_of
from ..._platforms.versions import Version, find_version, image_tag
from ..cluster import Cluster
from ..planning.steps import left_behind
from ..state import HostPlan
from ..static_pods import control_plane_pods, image_of
from .findings import Finding

KUBELET_LAG = 3  # minor versions; 2 for a kubelet before 1.25


def check_skew(work: Sequence[HostPlan], cluster: Cluster) -> Iterator[Finding]:
    hosts = [steps.host for steps in work if steps.host.is_node]
    if len(targets := {host.target or "none" for host in hosts}) > 1:
        yield Finding("version_skew", f"Hosts have different targets ({few(sorted(targets))}). Set one for all.")
    elif hosts and (target := find_version(hosts[0].target)):
        platform = hosts[0].platform
        pods = control_plane_pods(cluster.static_pods, platform)
        running = [(node_of(pod), image_tag(image_of(pod))) for pod in pods]
        running += [(host.node_name, image_tag(image)) for host in hosts for image in host.control_plane.values()]
        for node, tag in dict.fromkeys(running):
            yield from _check_control_plane(node, find_version(tag), target)
        reports = hosts[0].traits.nodes_report_version
        installed = {host.node_name: host.version for host in hosts}
        for name, node_object in cluster.nodes.items():
            reported = dig(node_object, "status", "nodeInfo", "kubeletVersion") if reports else None
            yield from _check_kubelet(name, find_version(reported or installed.get(name)), target)
        yield from _check_order(work, cluster, target)


def _check_control_plane(node: str, version: Version | None, target: Version) -> Iterator[Finding]:
    if version and version > target:
        yield Finding("version_skew", f"runs control plane {version}, and {target} would be a downgrade.", node)
    elif version and (version.major != target.major or target.minor - version.minor > 1):
        step = f"{version.major}.{version.minor + 1}"
        yield Finding("version_skew", f"runs {version}, and no minor may be skipped. Upgrade to {step} first.", node)


def _check_kubelet(node: str, version: Version | None, target: Version) -> Iterator[Finding]:
    if version and version > target:
        yield Finding("version_skew", f"runs {version}, and {target} would be a downgrade.", node)
    elif version and target.minor - version.minor > (KUBELET_LAG if version.minor >= 25 else KUBELET_LAG - 1):
        yield Finding("version_skew", f"runs kubelet {version}, too old for {target}. Upgrade the nodes first.", node)


def _check_order(work: Sequence[HostPlan], cluster: Cluster, target: Version) -> Iterator[Finding]:
    if not (behind := left_behind(work, cluster)):
        return
    state = f"This run does not take the control plane on {few(behind)} to {target}"
    if any(steps.node for steps in work):
        yield Finding("version_skew", f"{state}, and no node may be newer. Run upgrade_control_plane first.")
    else:
        yield Finding("version_skew", f"{state}, so every kubelet keeps its version.", blocks=False)
