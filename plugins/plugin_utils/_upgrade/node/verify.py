"""Whether hosts really run the target version. Each function yields what is still lacking."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from ....module_utils._kube.objects import Json, dig, epoch
from ....module_utils._kube.status import condition
from ....module_utils._maintenance.pods import is_serving, node_of, resident, trouble
from ..._platforms.versions import image_version, kubelet_version, plain_version
from ..host import HostFacts
from ..kubeadm_options import is_skipped
from ..static_pods import component_of, image_of


def control_plane(host: HostFacts, pods: Iterable[Json]) -> Iterator[str]:
    own = {component_of(pod, host.platform): pod for pod in pods if node_of(pod) == host.node_name}
    for component in host.traits.components:
        if component not in own:
            yield f"{component} has no pod on {host.node_name}"
        elif not host.is_target_image(image_of(own[component])):
            yield f"{component} on {host.node_name} runs {image_of(own[component])}"
    for component in ("etcd", *host.traits.components):
        if component in own and not is_serving(own[component]):
            yield f"{component} on {host.node_name} is unhealthy ({trouble(own[component])})"


def kubelet(host: HostFacts, node: Json | None, since: int = 0, must_be_ready: bool = True) -> Iterator[str]:
    """A Node stays Ready for a while after its kubelet stops, so only a status sent after `since` counts."""
    if node is None:
        yield f"Node {host.node_name} is gone"
        return
    version, ready = kubelet_version(node), condition(node, "Ready")
    if host.target and host.traits.nodes_report_version and plain_version(version) != host.target:
        yield f"{host.node_name} reports kubelet {version}"
    elif must_be_ready and not is_serving(node):
        yield f"{host.node_name} is not Ready ({ready.get('message', 'no status')})"
    elif since and epoch(ready["lastHeartbeatTime"]) < since:
        yield f"{host.node_name} has sent no status since its restart"


def control_plane_restarted(host: HostFacts, pods: Iterable[Json], after: int) -> bool:
    """Whether each of its containers, and etcd's, was started after that second of the host's clock."""
    own = [pod for pod in pods if component_of(pod, host.platform) in ("etcd", *host.traits.components)]
    statuses = [status for pod in own for status in dig(pod, "status", "containerStatuses") or [{}]]
    starts = [dig(status, "state", "running", "startedAt") for status in statuses]
    return bool(after and starts) and all(epoch(start) > after for start in starts)


def kube_proxy(daemonset: Json, pods: Sequence[Json], nodes: Collection[str], target: str | None) -> Iterator[str]:
    """kubeadm only changes the template, and does not wait for the pods."""
    image = image_of(daemonset["spec"]["template"])
    if image_version(image) != target:
        yield f"DaemonSet kube-system/kube-proxy names {image} (run `kubeadm init phase addon kube-proxy`)"
        return
    own = [pod for pod in pods if resident(pod) == "kube-system/kube-proxy"]
    if len(own) < (dig(daemonset, "status", "desiredNumberScheduled") or 0):
        yield "kube-proxy lacks a pod on some node"
    for pod in own:
        if not node_of(pod):
            yield "a pod of kube-proxy waits for its node"
        elif node_of(pod) in nodes and image_of(pod) != image:
            yield f"kube-proxy on {node_of(pod)} runs {image_of(pod)}"
        elif node_of(pod) in nodes and not is_serving(pod):
            yield f"kube-proxy on {node_of(pod)} is unhealthy ({trouble(pod)})"


def skips_kube_proxy(hosts: Iterable[HostFacts]) -> bool:
    return any(is_skipped("addon/kube-proxy", host.skipped_phases) for host in hosts)
