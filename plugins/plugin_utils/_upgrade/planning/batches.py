"""Which hosts are drained together."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from ....module_utils._maintenance.workloads.model import Workload
from ....module_utils._pods.pod import Node


def batch_sizes(serial: Sequence[int | str], hosts: int) -> list[int]:
    """As Ansible reads `serial`. The last size repeats."""
    return [size if isinstance(size, int) else int(int(size.rstrip("%")) / 100 * hosts) or 1 for size in serial]


def confined(workloads: Iterable[Workload], nodes: Sequence[Node], largest: int) -> list[frozenset[str]]:
    """For each workload that could stay up, but has so few places that one batch could hold them all: those places."""
    replicated = (workload for workload in workloads if largest > 1 and workload.wanted > 1 and workload.ready)
    places = {frozenset(islice(workload.places(nodes), largest + 1)) for workload in replicated}
    return [each for each in places if 1 < len(each) <= largest]


def split(hosts: Mapping[str, str], sizes: Sequence[int], apart: Sequence[frozenset[str]]) -> list[list[str]]:
    """`hosts` has each one's Node, in order. A batch ends early where it would hold all of one of `apart`."""
    batches: list[list[str]] = []
    nodes: set[str] = set()
    for host, node in hosts.items():
        nodes.add(node)
        is_full = not batches or len(batches[-1]) >= sizes[min(len(batches), len(sizes)) - 1]
        if is_full or any(places <= nodes for places in apart):
            batches.append([])
            nodes = {node}
        batches[-1].append(host)
    return batches
