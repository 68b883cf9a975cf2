"""The soft taint of the nodes that are still to do, which sends evicted pods to those that are done."""

from __future__ import annotations

from collections.abc import Collection

from .._kube.client import ApiError, Client, concurrently
from .._kube.objects import Json, Ref, dig

TAINT = {"key": "upkeep.cluster/maintenance-pending", "effect": "PreferNoSchedule"}
_ATTEMPTS = 10  # kubelets and controllers write to a Node too


def with_taint(node: Json, wanted: bool) -> Json | None:
    """The patch, if one is needed. It replaces the whole list, so it holds only for this version of the Node."""
    taints = dig(node, "spec", "taints") or []
    others = [taint for taint in taints if taint["key"] != TAINT["key"]]
    if (others != taints) == wanted:
        return None
    metadata = {"resourceVersion": node["metadata"]["resourceVersion"]}
    return {"metadata": metadata, "spec": {"taints": [*others, TAINT] if wanted else others or None}}


def taint_only(client: Client, names: Collection[str]) -> None:
    """Afterwards these nodes have the taint, and no other does."""
    nodes = client.list("v1", "Node")
    concurrently(lambda node: _set(client, node, node["metadata"]["name"] in names), nodes)


def _set(client: Client, node: Json | None, wanted: bool) -> None:
    for left in reversed(range(_ATTEMPTS)):
        if not (node and (patch := with_taint(node, wanted))):
            return
        try:
            client.patch(Ref.of(node), patch)
            return
        except ApiError as error:
            if error.status not in (404, 409) or not left:
                raise
        node = client.get(Ref.of(node))
