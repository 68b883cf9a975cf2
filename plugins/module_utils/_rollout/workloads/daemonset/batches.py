"""The order in which nodes are visited. Pure functions."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ...options import Amount


class BatchRules(NamedTuple):
    """What holds on the way forwards, beside the pace."""

    canary_nodes: frozenset[str] = frozenset()
    done: int = 0  # batches before a pause
    pause_after: int | None = None
    is_checked: bool = False


def split(
    broken: Iterable[str],
    healthy: Iterable[str],
    sizes: Sequence[Amount],
    zones: Mapping[str, str],
    canary_nodes: Collection[str] = (),
    visited: int = 0,
) -> list[list[str]]:
    """`canary_nodes` go first, in batches of their own. A percentage also counts the nodes that were `visited`.

    Sizes work like Ansible's `serial`: a percentage is rounded down, to at least one, and the last size repeats.
    """
    first, rest, chosen = set(broken), set(healthy), set(canary_nodes)
    groups = [*_groups(first & chosen, rest & chosen, zones), *_groups(first - chosen, rest - chosen, zones)]
    total = len(first) + len(rest) + visited
    batches: list[list[str]] = []
    for group in groups:
        start = 0
        while start < len(group):
            size = _size(sizes, len(batches), total)
            batches.append(group[start : start + size])
            start += size
    return batches


def begun(visited: int, sizes: Sequence[Amount], total: int) -> int:
    """How many batches it takes to visit so many nodes."""
    number = 0
    while visited > 0:
        visited, number = visited - _size(sizes, number, total), number + 1
    return number


def _size(sizes: Sequence[Amount], index: int, total: int) -> int:
    return max(1, sizes[min(index, len(sizes) - 1)].rounded_down(total))


def _groups(broken: Iterable[str], healthy: Iterable[str], zones: Mapping[str, str]) -> list[list[str]]:
    """Nodes with a broken pod go first: they have nothing to lose. Otherwise a batch stays within one zone."""

    def zone(node: str) -> str:
        return zones.get(node, "")

    groups = [list(members) for _, members in groupby(sorted(sorted(healthy), key=zone), zone)] or [[]]
    return [sorted(broken) + groups[0], *groups[1:]]
