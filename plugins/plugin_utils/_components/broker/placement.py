"""Whether the broker has a node to run on. The module would call a DaemonSet without one a success."""

from __future__ import annotations

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.objects import Json
from ....module_utils._pods.placement import Fit, fit
from ....module_utils._pods.pod import Node
from ....module_utils._text import first_few


def require_a_node(selector: dict[str, str], nodes: list[Json]) -> None:
    labelled = [node for node in map(Node.of, nodes) if selector.items() <= node.labels.items()]
    obstacles = [_obstacle(node) for node in labelled]
    if None in obstacles:
        return
    labels = ",".join(f"{key}={value}" for key, value in selector.items())
    unmatched = f"no node has the labels {labels}" if selector else "the cluster has no nodes"
    cause = first_few(obstacles, 3) or unmatched
    raise UpkeepError(f"The template service broker has no node to run on: {cause}. Nothing was changed.")


def _obstacle(node: Node) -> str | None:
    if not node.ready:
        return f"{node.name} is not Ready"
    if fit({}, node) is Fit.RUN:
        return None
    return f"{node.name} has the taint {' and '.join(taint.key for taint in node.taints)}"
