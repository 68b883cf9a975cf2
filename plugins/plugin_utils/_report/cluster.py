"""Reads what the report says of the cluster."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from ...module_utils._errors import UpkeepError
from ...module_utils._kube.client import ApiError, Client
from ...module_utils._kube.objects import Json, Ref, dig
from ...module_utils._kube.status import is_ready
from ...module_utils._rollout.options import Selection
from ...module_utils._rollout.workloads.daemonset.info import describe_daemonsets
from .events import Snapshot
from .releases import read_releases

# A report is often written because the API is down, and should not keep the operator waiting for it.
PATIENCE_SECONDS = 10.0
API_SERVER_PODS = ("component=kube-apiserver", "openshift.io/component=api")

Item = TypeVar("Item")


class OutOfTime(BaseException):
    """Ends a read from outside. It is no Exception, so that nothing on its way takes it for one request's fault."""


# Whatever answers in the API's place, the report must not end the run.
FAULTS = (Exception, OutOfTime)


def take_snapshot(connect: Callable[[], Client], namespace: str | None, *, with_pods: bool) -> Snapshot:
    """As much as can be read, and the reason why the rest could not."""
    snapshot = Snapshot(namespace=namespace)
    try:
        client = connect()
        snapshot = replace(snapshot, server=client.transport.server)
        client.transport.patience = PATIENCE_SECONDS
        version = client.request("GET", "/version", doing="read the cluster's version")
        snapshot = replace(snapshot, api_server=version["gitVersion"], user=client.user)
        nodes = _list_if_allowed(client, "Node", None, None, _node)
        snapshot = replace(
            snapshot,
            kubelets={name: kubelet for name, kubelet, _, _ in nodes if kubelet},
            ready={name: ready for name, _, ready, _ in nodes},
            cordoned={name: cordoned for name, _, _, cordoned in nodes},
            control_planes=_control_planes(client),
        )
        snapshot = replace(snapshot, images=dict(client.snapshot("apps/v1", "DaemonSet", namespace, {}, _images)[0]))
        if namespace and not snapshot.images:
            _require_namespace(client, namespace)
        if not with_pods:
            return snapshot
        snapshot = replace(snapshot, daemonsets=describe_daemonsets(client, Selection(namespace)))
        return replace(snapshot, releases=read_releases(client, namespace))
    except FAULTS as error:
        return replace(snapshot, error=why_unread(error))


def why_unread(error: BaseException) -> str:
    if isinstance(error, UpkeepError | OutOfTime):
        return str(error)
    return f"Cannot understand the API server's answer: {type(error).__name__}: {error}"


def _list_if_allowed(
    client: Client, kind: str, namespace: str | None, selector: str | None, keep: Callable[[Json], Item]
) -> list[Item]:
    """A user with rights in one namespace can still get its DaemonSets reported."""
    try:
        return client.snapshot("v1", kind, namespace, {"labelSelector": selector}, keep)[0]
    except ApiError as error:
        if error.status == 403:
            return []
        raise


def _require_namespace(client: Client, name: str) -> None:
    """A mistyped name would pass for a namespace in which nothing is stale."""
    if client.get(Ref("v1", "Namespace", name)) is None:
        raise UpkeepError(f"report_namespace is {name!r}, and there is no such namespace.")


def _control_planes(client: Client) -> dict[str, str]:
    """By node. The tag of the API server's image also shows an OpenShift 3.11 patch, which no reported version does."""
    return {
        node: image.partition("@")[0].rpartition(":")[2]
        for selector in API_SERVER_PODS
        for node, image in _list_if_allowed(client, "Pod", "kube-system", selector, _node_and_image)
    }


def _node_and_image(pod: Json) -> tuple[str, str]:
    return pod["spec"].get("nodeName", ""), pod["spec"]["containers"][0]["image"]


def _node(node: Json) -> tuple[str, str | None, bool, bool]:
    kubelet = dig(node, "status", "nodeInfo", "kubeletVersion")
    return node["metadata"]["name"], kubelet, is_ready(node), bool(dig(node, "spec", "unschedulable"))


def _images(daemonset: Json) -> tuple[str, list[str]]:
    metadata, containers = daemonset["metadata"], daemonset["spec"]["template"]["spec"]["containers"]
    return f"{metadata['namespace']}/{metadata['name']}", [container.get("image", "") for container in containers]
