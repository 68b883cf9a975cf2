"""The order in which nodes are visited. Pure functions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from ...options import Amount


def split(
    broken: Iterable[str], healthy: Iterable[str], sizes: Sequence[Amount], zones: Mapping[str, str]
) -> list[list[str]]:
    """Nodes with a broken pod go first: they have nothing to lose. Otherwise a batch stays within one zone.

    Sizes work like Ansible's `serial`: a percentage is rounded down, to at least one, and the last size repeats.
    """

    def zone(node: str) -> str:
        return zones.get(node, "")

    first, rest = sorted(broken), sorted(healthy, key=lambda node: (zone(node), node))
    groups = [list(members) for _, members in groupby(rest, zone)] or [[]]
    groups[0] = first + groups[0]
    total = len(first) + len(rest)
    batches: list[list[str]] = []
    for group in groups:
        start = 0
        while start < len(group):
            size = max(1, sizes[min(len(batches), len(sizes) - 1)].rounded_down(total))
            batches.append(group[start : start + size])
            start += size
    return batches
