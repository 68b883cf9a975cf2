"""Plans the steps of upkeep_kubernetes_via, each from the hosts and the cluster as the one before will leave them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ....module_utils._maintenance.marks import ANNOTATIONS, read_mark
from ....module_utils._maintenance.pods import node_of
from ..._platforms.kubeadm import PROGRAMS
from ..._platforms.versions import Version, find_version, image_tag, kubelet_version, parse
from ..cluster import Cluster
from ..host import HostFacts
from ..state import UPGRADE, HostPlan
from ..static_pods import control_plane_pods, image_of
from .skew_policy import can_wait, reads_configuration
from .steps import decide, left_behind


class Step(NamedTuple):
    """To one version."""

    version: str | None
    work: list[HostPlan]
    cluster: Cluster  # as the step will find it

    @property
    def moves_kubelets(self) -> bool:
        return any(steps.node for steps in self.work)


def plan_way(hosts: Sequence[HostFacts], cluster: Cluster, phases: Collection[str], backup: bool) -> list[Step]:
    """The last step is to the target. It is the only one where the way cannot be gone, and preflight says why."""
    target = next((host.target for host in hosts if host.is_node), None)
    direct = Step(target, decide(hosts, cluster, phases, backup), cluster)
    movable = {steps.host.name for steps in direct.work if "node" in steps.covers}
    versions, way = _versions_left(hosts, cluster), []
    hosts_agree = len({(host.target, *host.via) for host in hosts if host.is_node}) == 1
    if not hosts_agree or any(parse(b).minor - parse(a).minor > 1 for a, b in pairwise([*versions, target])):
        versions = []
    for number, version in enumerate(versions):
        work = decide([replace(host, target=version) for host in hosts], cluster, phases, backup)
        if left_behind(work, cluster):
            return _with_downloads([direct])
        later = [parse(each) for each in (*versions[number + 1 :], target)]
        moving = _must_move([steps for steps in work if steps.host.name in movable], cluster, later)
        turns = [steps.host.name for steps in work if "control_plane" in steps.covers]
        for steps in work:
            steps.turns = turns
            if steps.host.name not in moving:
                steps.node, steps.node_without_pods, steps.programs = None, None, False
        way.append(Step(version, work, cluster))
        hosts, cluster = _after(way[-1], target)
    if not way:
        return _with_downloads([direct])
    way.append(Step(target, decide(hosts, cluster, phases, backup), cluster))
    for steps in (steps for step in way[1:] for steps in step.work):
        steps.follows_a_step = True
    return _with_downloads(way)


def _versions_left(hosts: Sequence[HostFacts], cluster: Cluster) -> list[str]:
    """A version is behind the cluster once any control plane has begun a later one."""
    if not (master := next((host for host in hosts if host.is_master and host.via), None)):
        return []
    images = [image_of(pod) for pod in control_plane_pods(cluster.static_pods, master.platform)]
    images += [image for host in hosts for image in host.control_plane.values()]
    marks = [mark.target for node in cluster.nodes.values() if (mark := read_mark(node, "control_plane"))]
    running = [version for image in images if (version := find_version(image_tag(image)))]
    # The mark of a step that skips a minor is not ours to follow.
    begun = [each for each in map(find_version, marks) if each and all(each.minor <= at.minor + 1 for at in running)]
    return [version for version in master.via if all(parse(version) >= each for each in (*running, *begun))]


def _must_move(work: Sequence[HostPlan], cluster: Cluster, later: Sequence[Version]) -> set[str]:
    """The hosts to drain at this version: none while all can wait, then those that cannot last the next leg."""
    here = parse(work[0].host.target) if work else later[0]

    def too_old_for(version: Version) -> set[str]:
        hosts = (steps.host for steps in work if steps.programs)
        return {
            host.name for host in hosts if not can_wait(kubelet_of(host, cluster), version, is_master=host.is_master)
        }

    marks = {steps.host.name: read_mark(cluster.nodes[steps.host.node_name], "node") for steps in work}
    cut_off = {name for name, mark in marks.items() if mark and mark.target == str(here)}
    if not (cut_off or too_old_for(later[0])):
        return set()
    within_reach = [version for version in later if can_wait(here, version, is_master=False)]
    return cut_off | too_old_for(max(within_reach, default=later[0]))


def kubelet_of(host: HostFacts, cluster: Cluster) -> Version:
    """The older of the one that runs and the one that is installed."""
    reported = find_version(kubelet_version(cluster.nodes[host.node_name]))
    return min(parse(host.version), reported or parse(host.version))


def _after(step: Step, target: str | None) -> tuple[list[HostFacts], Cluster]:
    version, cluster = str(step.version), deepcopy(step.cluster)
    cluster.kubeadm_version = version
    hosts = {steps.host.name: replace(deepcopy(steps.host), target=target) for steps in step.work}
    for steps in (steps for steps in step.work if steps.control_plane or steps.node):
        host, node = hosts[steps.host.name], cluster.nodes[steps.host.node_name]
        annotations = node["metadata"].get("annotations") or {}
        if steps.control_plane:
            annotations.pop(ANNOTATIONS["control_plane"], None)
        if steps.control_plane == UPGRADE:
            host.installed |= dict.fromkeys(("kubeadm", "kubectl"), version)
            host.control_plane = dict.fromkeys(host.control_plane, f"image:v{version}")
            for pod in control_plane_pods(cluster.static_pods, host.platform):
                if node_of(pod) == host.node_name:
                    pod["spec"]["containers"][0]["image"] = f"image:v{version}"
        if steps.node:
            annotations.pop(ANNOTATIONS["node"], None)
            host.installed = dict.fromkeys(host.installed, version)
            node["status"]["nodeInfo"]["kubeletVersion"] = f"v{version}"
    return list(hosts.values()), cluster


def _with_downloads(way: list[Step]) -> list[Step]:
    """The last step's plan says all that a host fetches, as that is done before the first."""
    last = {steps.host.name: steps for steps in way[-1].work}
    for step in way:
        for steps in step.work:
            if steps.programs and not steps.host.is_master:
                ahead = map(parse, steps.host.versions_ahead)
                steps.passes = [str(each) for each in ahead if reads_configuration(each.minor, parse(step.version))]
            for version, programs in _needs(steps, is_last=step is way[-1]):
                fetches = last[steps.host.name].fetches
                fetches[version] = [name for name in PROGRAMS if name in (*programs, *fetches.get(version, ()))]
    return way


def _needs(steps: HostPlan, *, is_last: bool) -> Iterator[tuple[str, Sequence[str]]]:
    yield from ((version, ["kubeadm"]) for version in steps.passes)
    if not is_last and (steps.programs or steps.control_plane == UPGRADE):
        yield str(steps.host.target), PROGRAMS if steps.programs else ["kubeadm", "kubectl"]
