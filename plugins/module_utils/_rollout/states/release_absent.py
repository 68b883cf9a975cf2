"""`state: absent` for a release: all that it has applied, and then its history."""

from __future__ import annotations

from collections.abc import Sequence

from ..._kube.objects import Ref
from ..._manifest.documents import Document
from ..context import Context
from ..execution import prune, removal
from ..execution.unused_copies import remove_unused_copies
from ..journal import names
from ..journal.locks import locked
from ..planning import pruning, refusals
from ..planning.claims import Claims
from ..planning.release_plan import Pruning
from ..planning.revisions import read_release
from ..release import marks, store
from ..workloads.daemonset import spec as ds


def release_absent(context: Context, ref: Ref, documents: Sequence[Document]) -> None:
    found = _plan(context, ref, documents)
    purposes = (names.HISTORY, names.JOURNAL, names.KEY, names.LOCK)
    context.changed = bool(found.removable) or any(context.client.get(names.ref(each, ref)) for each in purposes)
    if context.check_mode or not context.changed:
        _announce(context, found)
        return
    with locked(context, [ref, *map(Ref.of, filter(ds.is_daemonset, found.removable))]):
        found = _plan(context, ref, documents)
        _announce(context, found)
        for live in found.removable:
            prune.remove(context, live)
        remove_unused_copies(context, [*read_release(context, ref).dropped, *map(Ref.of, found.removable)])
        removal.forget(context, ref)
        store.delete(context.client, ref)


def _plan(context: Context, ref: Ref, documents: Sequence[Document]) -> Pruning:
    """The task's own objects go too, if no other release has them."""
    claims = Claims(context, ref)
    named = pruning.existing(context, (Ref.of(body) for _, body in documents))
    for live in named:
        claims.check(live)
        refusals.check_owner(live if ds.is_daemonset(live) else None)
    recorded = pruning.existing(context, read_release(context, ref).dropped)
    return pruning.plan_pruning(context, ref, [*recorded, *(marks.marked(live, ref) for live in named)])


def _announce(context: Context, found: Pruning) -> None:
    context.revision = None
    context.changes += [(live, None) for live in found.removable]
    prune.tell_of_spared(context, found)
