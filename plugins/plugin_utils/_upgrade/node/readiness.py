"""Keeps on a Node how ready its pods and their workloads were, until they are so again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ....module_utils._kube.client import Client
from ....module_utils._kube.objects import Json, Ref, dig
from ..cluster import pods_on
from ..pods import is_serving, resident
from ..run_state import RunState
from ..workloads.baseline import ANNOTATION, Baseline, Before, highest, read_baseline, renewed
from ..workloads.model import Workload
from ..workloads.reader import WorkloadReader
from . import marks


def measure(client: Client, state: RunState, name: str) -> tuple[Baseline, list[Workload]]:
    """The node's baseline, and its workloads as they are now."""
    nodes, pods, reader = client.list("v1", "Node"), pods_on(client, name), WorkloadReader(client)
    refs = dict.fromkeys(filter(None, map(reader.workload_of, pods)))
    workloads, open_nodes = [reader.with_volumes(reader.read(ref)) for ref in refs], marks.taking_pods(nodes)
    now = Baseline(
        {each.ref: Before(each.ready, bool(each.downtime(name, open_nodes))) for each in workloads},
        {own: is_serving(pod) for pod in pods if (own := resident(pod))},
    )
    stored = {node["metadata"]["name"]: read_baseline(node) for node in nodes}
    return renewed(now, stored.get(name), highest([*stored.values(), moved(state)])), workloads


def stored_as(baseline: Baseline | None) -> Json:
    """A patch of the Node."""
    return {"metadata": {"annotations": {ANNOTATION: baseline and baseline.text()}}}


def owed(nodes: Iterable[Json], starting: str | None = None) -> Baseline:
    """What earlier drains have moved, and nobody has seen come back.

    A node that is unfinished and cordoned, or is `starting` again, may be the only place for some of its pods.
    """
    due = (
        node
        for node in nodes
        if not marks.is_unfinished(node)
        or not (node["spec"].get("unschedulable") or node["metadata"]["name"] == starting)
    )
    return Baseline(highest(map(read_baseline, due)))


def moved(state: RunState) -> Baseline:
    """What this run has moved, and seen come back."""
    text = state.read("moved").get("baseline")
    return Baseline.parse(text) if text else Baseline()


def note_moved(state: RunState, baseline: Baseline) -> None:
    with state.edit("moved") as stored:
        earlier = Baseline.parse(stored["baseline"]) if stored else None
        stored["baseline"] = Baseline(highest([earlier, baseline])).text()


def vanished(client: Client, baseline: Baseline, pods: Sequence[Json]) -> Iterator[str]:
    """DaemonSets whose ready pod has no successor on the node, although they want more pods than they have."""
    for name in sorted({name for name, ready in baseline.own_pods.items() if ready} - set(map(resident, pods))):
        status = dig(client.get(Ref("apps/v1", "DaemonSet", *reversed(name.split("/")))), "status") or {}
        if status.get("desiredNumberScheduled", 0) > status.get("currentNumberScheduled", 0):
            yield f"the pod of {name} is missing"
