"""Kubernetes' version skew policy, applied to a planned upgrade."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....module_utils._maintenance.pods import few, node_of
from ..._platforms.versions import Version, find_version, image_tag, kubelet_version, parse
from ..cluster import Cluster
from ..planning.legs import MOST_LEGS
from ..planning.skew_policy import is_too_old, reads_configuration
from ..planning.steps import left_behind
from ..planning.way import Step
from ..state import HostPlan
from ..static_pods import control_plane_pods, image_of
from .findings import Finding


def check_way(way: Sequence[Step]) -> Iterator[Finding]:
    """Only the first step that cannot be taken, as the later ones start from what would not be."""
    hosts = [steps.host for steps in way[-1].work if steps.host.is_node]
    if len({tuple(host.via) for host in hosts if host.target == way[-1].version}) > 1:
        yield Finding("version_skew", "Hosts have different values of upkeep_kubernetes_via. Set one for all.")
    ends = [step.version for step in way[:-1] if step.moves_kubelets]
    if len(ends) >= MOST_LEGS:
        message = f"The way has {len(ends) + 1} legs, and one run takes {MOST_LEGS}."
        yield Finding("version_skew", f"{message} Make {ends[MOST_LEGS - 1]} the target first.")
    for step in way:
        yield from (findings := list(check_skew(step.work, step.cluster, final=way[-1].version)))
        if any(finding.blocks for finding in findings):
            return
        for steps in step.work:
            yield from _check_migrations(steps)


def check_skew(work: Sequence[HostPlan], cluster: Cluster, final: str | None = None) -> Iterator[Finding]:
    hosts = [steps.host for steps in work if steps.host.is_node]
    if len(targets := {host.target or "none" for host in hosts}) > 1:
        yield Finding("version_skew", f"Hosts have different targets ({few(sorted(targets))}). Set one for all.")
    elif hosts and (target := find_version(hosts[0].target)):
        platform = hosts[0].platform
        pods = control_plane_pods(cluster.static_pods, platform)
        running = [(node_of(pod), image_tag(image_of(pod))) for pod in pods]
        running += [(host.node_name, image_tag(image)) for host in hosts for image in host.control_plane.values()]
        for node, tag in dict.fromkeys(running):
            yield from _check_control_plane(node, find_version(tag), target, hosts[0].via, find_version(final))
        reports = hosts[0].traits.nodes_report_version
        installed = {host.node_name: host.version for host in hosts}
        for name, node_object in cluster.nodes.items():
            reported = kubelet_version(node_object) if reports else None
            yield from check_kubelet(name, find_version(reported or installed.get(name)), target)
        yield from _check_order(work, cluster, target)


def _check_control_plane(
    node: str, version: Version | None, target: Version, via: Sequence[str], final: Version | None
) -> Iterator[Finding]:
    if version and version > target:
        yield Finding("version_skew", f"runs control plane {version}, and {target} would be a downgrade.", node)
    elif version and (version.major != target.major or target.minor - version.minor > 1):
        step = f"{version.major}.{version.minor + 1}"
        between = _between(version, final or target, via)
        if version.major != target.major:
            fix = f"Upgrade to {step} first."
        elif set(between) <= set(via):
            fix = "Only a run that upgrades every control plane can follow upkeep_kubernetes_via."
        else:
            fix = f"Upgrade to {step} first, or {_line_to_add(between)}"
        yield Finding("version_skew", f"runs {version}, and no minor may be skipped. {fix}", node)


def _check_migrations(steps: HostPlan) -> Iterator[Finding]:
    """kubeadm's migrations on a worker assume that it has run each minor's `upgrade node`."""
    host, version = steps.host, find_version(steps.host.version)
    if not (version and steps.programs and host.traits.has_kubeadm_config) or host.is_master:
        return
    target = parse(host.target)
    between = _between(version, target, host.via)
    skipped = [each.rpartition(".")[0] for each in between if each not in steps.passes]
    if skipped:
        can_be_run = reads_configuration(version.minor + 1, target)
        fix = (
            f"To run them, {_line_to_add(between)}"
            if can_be_run
            else "That kubeadm cannot read a newer one's settings."
        )
        message = f"skips the migrations of kubeadm {few(skipped)} on its way to {target}. {fix}"
        yield Finding("version_skew", message, host.name, blocks=False)


def _between(version: Version, target: Version, via: Sequence[str]) -> list[str]:
    """One version for each minor: the given one, or else with x for its patch."""
    given = {parse(each).minor: each for each in via}
    return [given.get(minor, f"{target.major}.{minor}.x") for minor in range(version.minor + 1, target.minor)]


def _line_to_add(between: Sequence[str]) -> str:
    return f"add this line, with the latest patch for each x: upkeep_kubernetes_via={','.join(between)}"


def check_kubelet(node: str, version: Version | None, target: Version) -> Iterator[Finding]:
    if version and version > target:
        yield Finding("version_skew", f"runs {version}, and {target} would be a downgrade.", node)
    elif version and is_too_old(version, target):
        yield Finding("version_skew", f"runs kubelet {version}, too old for {target}. Upgrade the nodes first.", node)


def _check_order(work: Sequence[HostPlan], cluster: Cluster, target: Version) -> Iterator[Finding]:
    if not (behind := left_behind(work, cluster)):
        return
    state = f"This run does not take the control plane on {few(behind)} to {target}"
    if any(steps.node for steps in work):
        yield Finding("version_skew", f"{state}, and no node may be newer. Run upgrade_control_plane first.")
    else:
        yield Finding("version_skew", f"{state}, so every kubelet keeps its version.", blocks=False)
