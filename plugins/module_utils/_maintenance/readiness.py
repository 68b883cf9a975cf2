"""Keeps on a Node how ready its pods and their workloads were, until they are so again."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from .._kube.client import Client
from .._kube.objects import Json, Ref, dig
from . import marks
from .pods import few, is_serving, node_of, resident, trouble
from .reads import pods_on
from .workloads.baseline import ANNOTATION, Baseline, Before, highest, read_baseline, renewed
from .workloads.model import Workload, is_ignored
from .workloads.reader import WorkloadReader


class NodeView(NamedTuple):
    """One node's pods and their workloads, and all Nodes."""

    name: str
    pods: list[Json]
    workloads: list[Workload]
    nodes: list[Json]

    @classmethod
    def read(cls, client: Client, name: str) -> NodeView:
        pods, reader = pods_on(client, name), WorkloadReader(client)
        refs = dict.fromkeys(filter(None, map(reader.workload_of, pods)))
        return cls(name, pods, [reader.with_volumes(reader.read(ref)) for ref in refs], client.list("v1", "Node"))

    def baseline(self, *earlier: Baseline) -> Baseline:
        """`earlier` is what the run knows of the workloads, beside what the Nodes have on record."""
        places = marks.taking_pods(self.nodes)
        now = Baseline(
            {each.ref: Before(each.ready, bool(each.downtime(self.name, places))) for each in self.workloads},
            {own: is_serving(pod) for pod in self.pods if (own := resident(pod))},
        )
        stored = {node["metadata"]["name"]: read_baseline(node) for node in self.nodes}
        return renewed(now, stored.get(self.name), highest([*stored.values(), *earlier]))

    def unwell(self, baseline: Baseline) -> str | None:
        """A warning."""
        found = [each.state for each in self.workloads if baseline.workloads[each.ref].ready < each.wanted]
        found += [f"the pod of {name} is not ready" for name in baseline.unwell]
        return f"Unwell before {self.name} was drained, and so excused: {few(found)}." if found else None

    def tied(self, ignored: Sequence[str]) -> list[Ref]:
        """The workloads that would lack a pod for as long as the node is cordoned."""
        places = marks.taking_pods(self.nodes)
        return [
            each.ref
            for each in self.workloads
            if not is_ignored(each.ref, ignored) and each.is_tied_to(self.name, places)
        ]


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


def own_pods_lack(client: Client, baseline: Baseline, pods: Sequence[Json], ignored: Sequence[str]) -> Iterator[str]:
    """Of the node's DaemonSet and static pods. One that is missing counts while its DaemonSet lacks a pod."""
    present = set(filter(None, map(resident, pods)))
    skipped = excused(baseline, present, ignored)
    yield from residents(pods, skipped)
    for name in sorted(baseline.own_pods.keys() - present - set(skipped)):
        namespace, _, daemonset = name.partition("/")
        status = dig(client.get(Ref("apps/v1", "DaemonSet", daemonset, namespace)), "status") or {}
        if status.get("desiredNumberScheduled", 0) > status.get("currentNumberScheduled", 0):
            yield f"the pod of {name} is missing"


def residents(pods: Iterable[Json], excused: Collection[str]) -> Iterator[str]:
    """The node's DaemonSet and static pods are back, but for those that were unwell before."""
    for pod in pods:
        if (name := resident(pod)) and name not in excused and not is_serving(pod):
            yield f"the pod of {name} on {node_of(pod)} is unhealthy ({trouble(pod)})"


def excused(baseline: Baseline, present: Iterable[str], ignored: Sequence[str]) -> list[str]:
    """The node's own pods that are not waited for."""
    names = {*baseline.own_pods, *present}
    return [*baseline.unwell, *(name for name in sorted(names) if any(fnmatchcase(name, each) for each in ignored))]
