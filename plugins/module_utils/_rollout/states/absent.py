"""`state: absent`: the objects, and then all that the module kept beside them."""

from __future__ import annotations

from collections.abc import Sequence

from ..._kube.objects import Json, Ref
from ..._manifest.documents import Document
from ..context import Context
from ..execution import removal
from ..execution.unused_copies import remove_unused_copies
from ..journal import names
from ..journal.locks import locked
from ..planning import refusals
from ..planning.resolve import daemonsets_of
from ..workloads.daemonset import spec as ds


def absent(context: Context, documents: Sequence[Document]) -> None:
    daemonsets = daemonsets_of(context, documents)
    refs = [Ref.of(body) for _, body in documents] or daemonsets
    found = _existing(context, refs)
    for live in filter(ds.is_daemonset, found):
        refusals.check_owner(live)
    context.changes += [(live, None) for live in removal.removable(context, found)]
    purposes = (names.JOURNAL, names.KEY, names.LOCK)
    traced = [
        ref
        for ref in daemonsets
        if ref in map(Ref.of, found) or _existing(context, [names.ref(purpose, ref) for purpose in purposes])
    ]
    context.changed = bool(context.changes or traced)
    if context.check_mode or not context.changed:
        return
    with locked(context, traced):
        removal.remove(context, _existing(context, refs))
        remove_unused_copies(context, traced)
        for ref in traced:
            removal.forget(context, ref)


def _existing(context: Context, refs: Sequence[Ref]) -> list[Json]:
    return [live for ref in refs if (live := context.reader.get(ref))]
