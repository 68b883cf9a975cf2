"""Whose number of replicas counts: the manifest's, or that of whoever scales the workload. Pure functions."""

from __future__ import annotations

from ...._kube.field_sets import entries, members, path_to
from ...._kube.objects import Json, dig, merge_patch

_REPLICAS = path_to("spec", "replicas")


def of(obj: Json | None) -> int | None:
    replicas: int | None = dig(obj, "spec", "replicas")
    return replicas


def are_kept(manifest: Json, live: Json | None, earlier: Json | None, *, is_rollback: bool = False) -> bool:
    """Whether the live number stays, where no autoscaler decides. `earlier` is the manifest of the last revision."""
    if of(live) is None or of(manifest) is None:
        return of(live) is not None
    if earlier is None:
        scalers = (entry for entry in entries(live or {}, subresources=True) if entry.get("subresource") == "scale")
        return any(_REPLICAS in members(entry) for entry in scalers)
    return of(live) != of(earlier) and (is_rollback or of(manifest) == of(earlier))


def as_in(manifest: Json, live: Json | None) -> Json:
    """With the live number. Left out, one that only a manifest has set would go back to 1."""
    if live is None:
        return manifest
    is_declared = not entries(live) or any(_REPLICAS in members(entry) for entry in entries(live))
    is_needed = of(manifest) is not None or (is_declared and of(live) != 1)
    result: Json = merge_patch(manifest, {"spec": {"replicas": of(live)}}) if is_needed else manifest
    return result
