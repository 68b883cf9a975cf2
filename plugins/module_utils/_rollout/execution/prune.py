"""Removes what a release has dropped, once its revision is on record."""

from __future__ import annotations

from collections.abc import Collection

from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref
from ..context import Context, StoppedError
from ..planning import pruning
from ..planning.release_plan import Pruning, ReleasePlan
from ..release import store
from ..workloads.daemonset import spec as ds
from . import removal
from .unused_copies import remove_unused_copies


def prune(context: Context, release: ReleasePlan, inputs: Collection[Ref]) -> None:
    """Judged anew, by the pods that there are now. `inputs` are those of its workloads."""
    history, planned = release.history, release.pruning
    dropped = pruning.existing(context, [*map(Ref.of, planned.removable), *planned.spared])
    found = pruning.plan_pruning(context, release.ref, dropped)
    tell_of_spared(context, found)
    context.changes += [(live, None) for live in found.removable]
    try:
        for live in found.removable:
            remove(context, live)
            context.pruned.append(Ref.of(live))
    except StoppedError:
        raise
    except UpkeepError as error:
        raise UpkeepError(
            f"Revision {history.number} of {release.ref} is rolled out, but pruning failed: {error.message}\n"
            "The next run tries again."
        ) from error
    remove_unused_copies(context, [*release.manifests, *release.dropped], inputs)
    if history.dropped != found.postponed:
        history.dropped = found.postponed
        store.write_head(context.client, history)


def remove(context: Context, live: Json) -> None:
    """What is kept beside a DaemonSet goes first, as nothing would lead to it after a kill."""
    if ds.is_daemonset(live):
        removal.forget(context, Ref.of(live))
    removal.remove_one(context, live)


def tell_of_spared(context: Context, found: Pruning) -> None:
    for ref, cause in found.spared.items():
        context.warn(f"{ref} is kept, because {cause}.")
    context.keep(*found.spared)
