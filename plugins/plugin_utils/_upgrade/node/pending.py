"""Which Nodes a run has still to drain. Pure."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from ....module_utils._kube.objects import Json
from ..state import UPGRADE


def of_plan(plan: Json) -> dict[str, str]:
    """Node names by host."""
    return {
        str(name): str(steps["host"]["node_name"]) for name, steps in plan["steps"].items() if steps["node"] == UPGRADE
    }


def by_name(hosts: Iterable[str], nodes: Collection[str]) -> dict[str, str]:
    """Without a plan, a host names its Node only when its turn comes. A wrong guess costs a pod one more move."""
    short = {node.partition(".")[0]: node for node in nodes if not node[0].isdigit()}
    guesses = {
        host: host.lower() if host.lower() in nodes else short.get(host.lower().partition(".")[0]) for host in hosts
    }
    return {host: node for host, node in guesses.items() if node}


def still_to_do(nodes: Mapping[str, str], begun: Collection[str]) -> set[str]:
    return {node for host, node in nodes.items() if host not in begun}
