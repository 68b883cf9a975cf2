"""Turns the work that is left into the hosts of each play, and into lines for the operator."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ....module_utils._kube.objects import Json
from ..._platforms.versions import image_tag
from .steps import POST_HOOK, UPGRADE, Steps


def add_stale_pods(work: Sequence[Steps], daemonsets: Iterable[Json]) -> None:
    """A node with a stale pod of a drain-only DaemonSet is not finished."""
    nodes = {steps.host.node_name: steps for steps in work if "node" in steps.covers}
    for daemonset in daemonsets:
        for row in daemonset["nodes"] if daemonset["drain_only"] else ():
            if row["state"] == "stale" and (steps := nodes.get(row["node"])):
                steps.node = UPGRADE
                steps.pods.append({"namespace": daemonset["namespace"], "name": daemonset["name"]})


def hosts_of_plays(work: Sequence[Steps]) -> dict[str, list[str]]:
    return {
        "master_nodes": [steps.host.name for steps in work if steps.node and steps.host.is_master],
        "workers": [steps.host.name for steps in work if steps.node and not steps.host.is_master],
    }


def describe(steps: Steps) -> str:
    idle = f"stays at {steps.host.version}" if steps.host.version else "nothing to do"
    return f"{steps.host.name}: {'; '.join(_actions(steps)) or idle}"


def _actions(steps: Steps) -> Iterator[str]:
    host = steps.host
    if steps.backup:
        yield "back up"
    if steps.control_plane == UPGRADE:
        tags = sorted({image_tag(image).removeprefix("v") for image in host.control_plane.values()})
        yield f"control plane {_change(', '.join(tags), host.target)}"
    if steps.node == UPGRADE:
        yield "drain"
        yield from (f"replace the pod of {each['namespace']}/{each['name']}" for each in steps.pods)
    if steps.programs:
        yield f"node {_change(host.version, host.target)} from {host.source}"
    if POST_HOOK in (steps.control_plane, steps.node):
        yield "run the post hook that was cut off"


def _change(old: str | None, new: str | None) -> str:
    return f"{new} (resumed)" if old == new else f"{old} -> {new}"
