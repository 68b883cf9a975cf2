"""What the upgrade reads from the API server."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from ...module_utils._kube.client import ApiError, Client, Ref
from ...module_utils._kube.objects import Json, dig, selector_text
from ...module_utils._kube.wait import poll_until
from ...module_utils._maintenance.pods import must_be_evicted
from ...module_utils._maintenance.reads import RESTART_SECONDS, list_budgets, patiently
from .._platforms.detect import PLATFORMS
from .._platforms.versions import plain_version
from .host import load_mapping

_BLIP_SECONDS = 20  # one failed probe is no reason to stop


@dataclass
class Cluster:
    nodes: dict[str, Json]
    static_pods: list[Json] = field(default_factory=list)  # of the control plane and etcd
    etcd_error: str | None = None
    kubeadm_version: str | None = None  # in kubeadm's own configuration
    has_endpoint: bool = False  # that configuration has a controlPlaneEndpoint
    kubelet_config: Json = field(default_factory=dict)
    labelled: set[str] | None = None  # the Nodes that openshift_upgrade_nodes_label selects
    blocking_budgets: list[tuple[Json, list[Json]]] = field(default_factory=list)  # with their pods


def read_nodes(client: Client) -> dict[str, Json]:
    return {node["metadata"]["name"]: node for node in client.list("v1", "Node")}


def read_once_settled(
    client: Client, platform: str, label: str | None, is_settled: Callable[[Cluster], bool], *, is_restarting: bool
) -> Cluster:
    """The last read is returned even if the cluster has not settled, for the caller to say what is wrong."""
    patience = RESTART_SECONDS if is_restarting else 0
    return poll_until(
        lambda: patiently(lambda: _read(client, platform, label), patience),
        is_settled,
        patience or _BLIP_SECONDS,
        pause=2,
    )


def _read(client: Client, platform: str, label: str | None) -> Cluster:
    cluster = Cluster(
        nodes=read_nodes(client),
        static_pods=client.list("v1", "Pod", "kube-system", label_selector=PLATFORMS[platform].component_label),
        etcd_error=_etcd_error(client),
        blocking_budgets=_blocking_budgets(client),
    )
    if label:
        cluster.labelled = {node["metadata"]["name"] for node in client.list("v1", "Node", label_selector=label)}
    if PLATFORMS[platform].has_kubeadm_config:
        stored = _stored(client, "kubeadm-config", "ClusterConfiguration")
        cluster.kubeadm_version = plain_version(stored.get("kubernetesVersion"))
        cluster.has_endpoint = bool(stored.get("controlPlaneEndpoint"))
        cluster.kubelet_config = _stored(client, "kubelet-config", "kubelet")
    return cluster


def _stored(client: Client, name: str, key: str) -> Json:
    return load_mapping(dig(client.get(Ref("v1", "ConfigMap", name, "kube-system")), "data", key) or "")


def _etcd_error(client: Client) -> str | None:
    try:
        client.text("/healthz/etcd")
    except ApiError as error:
        return error.detail
    return None


def _blocking_budgets(client: Client) -> list[tuple[Json, list[Json]]]:
    found = []
    for budget in list_budgets(client):
        if not dig(budget, "status", "disruptionsAllowed"):
            pods = client.list("v1", "Pod", budget["metadata"]["namespace"], selector_text(budget["spec"]["selector"]))
            found.append((budget, [pod for pod in pods if must_be_evicted(pod)]))
    return found
