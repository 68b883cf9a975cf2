"""What the upgrade reads from the API server."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from ...module_utils._kube.client import ApiError, Client, Ref
from ...module_utils._kube.objects import Json, dig, selector_text
from ...module_utils._kube.wait import poll_until
from .._platforms.detect import PLATFORMS
from .._platforms.versions import plain_version
from .host import load_mapping
from .pods import must_be_evicted

Result = TypeVar("Result")
RESTART_SECONDS = 120  # for an API server or an etcd to come back


@dataclass
class Cluster:
    nodes: dict[str, Json]
    static_pods: list[Json] = field(default_factory=list)  # of the control plane and etcd
    etcd_error: str | None = None
    kubeadm_version: str | None = None  # in kubeadm's own configuration
    kubelet_config: Json = field(default_factory=dict)
    labelled: set[str] | None = None  # the Nodes that openshift_upgrade_nodes_label selects
    blocking_budgets: list[tuple[Json, list[Json]]] = field(default_factory=list)  # with their pods


def read_cluster(client: Client, platform: str, label: str | None) -> Cluster:
    cluster = Cluster(
        nodes={node["metadata"]["name"]: node for node in client.list("v1", "Node")},
        static_pods=client.list("v1", "Pod", "kube-system", label_selector=PLATFORMS[platform].component_label),
        etcd_error=_etcd_error(client),
        blocking_budgets=_blocking_budgets(client),
    )
    if label:
        cluster.labelled = {node["metadata"]["name"] for node in client.list("v1", "Node", label_selector=label)}
    if PLATFORMS[platform].has_kubeadm_config:
        stored = _stored(client, "kubeadm-config", "ClusterConfiguration")
        cluster.kubeadm_version = plain_version(stored.get("kubernetesVersion"))
        cluster.kubelet_config = _stored(client, "kubelet-config", "kubelet")
    return cluster


def list_budgets(client: Client) -> list[Json]:
    api_version = "policy/v1" if client.serves("policy/v1", "PodDisruptionBudget") else "policy/v1beta1"
    budgets = client.list(api_version, "PodDisruptionBudget")
    # No selector selects nothing, and so did an empty one before policy/v1.
    nothing: tuple[object, ...] = (None,) if api_version == "policy/v1" else (None, {})
    return [budget for budget in budgets if dig(budget, "spec", "selector") not in nothing]


def pods_on(client: Client, node: str) -> list[Json]:
    return client.list("v1", "Pod", field_selector=f"spec.nodeName={node}")


def patiently(call: Callable[[], Result], seconds: float = RESTART_SECONDS) -> Result:
    """Try again through conflicts and restarts. A server that is starting also denies what it will allow."""

    def attempt() -> Result | ApiError:
        try:
            return call()
        except ApiError as error:
            if error.status in (400, 404, 422):
                raise
            return error

    outcome = poll_until(attempt, lambda seen: not isinstance(seen, ApiError), seconds)
    if isinstance(outcome, ApiError):
        raise outcome
    return outcome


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
