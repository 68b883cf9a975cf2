"""Drain-only pods are stale until their node's turn, so an upgrade warns of them once, at its end."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ....module_utils._kube.objects import Json
from ....module_utils._text import count, first_few


def without_stale_warnings(result: Json) -> Json:
    """A rollout's result."""
    return result | {"warnings": [text for text in result.get("warnings", ()) if "It is drain-only" not in text]}


def stale_nodes(daemonset: Json) -> list[str]:
    """Of an entry of k8s_daemonset_info, if it is drain-only."""
    return [row["node"] for row in daemonset["nodes"] if row["state"] == "stale" and daemonset["drain_only"]]


def stale_warnings(daemonsets: Iterable[Json]) -> Iterator[str]:
    for daemonset in daemonsets:
        if nodes := stale_nodes(daemonset):
            yield (
                f"DaemonSet {daemonset['namespace']}/{daemonset['name']} still runs an old pod on "
                f"{count(len(nodes), 'node')}: {first_few(nodes)}. It is drain-only: upgrade those nodes too, "
                "if need be to the version that they have."
            )
