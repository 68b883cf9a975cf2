"""`state: absent`: the objects, and then all that the module kept beside them."""

from __future__ import annotations

from collections.abc import Sequence

from ..._kube.objects import Json, Ref
from ..._manifest.documents import Document
from ..context import Task
from ..execution import removal
from ..journal import names as bookkeeping
from ..journal import store as journal
from ..journal.locks import Locks
from ..planning import refusals
from ..planning.resolve import daemonsets_of
from ..workloads.daemonset import prepull
from ..workloads.daemonset import spec as ds


def absent(task: Task, documents: Sequence[Document]) -> None:
    daemonsets = daemonsets_of(task, documents)
    refs = [Ref.of(body) for _, body in documents] or daemonsets
    found = _existing(task, refs)
    for live in filter(ds.is_daemonset, found):
        refusals.check_owner(live)
    task.changes += [(live, None) for live in removal.removable(task, found)]
    purposes = (bookkeeping.JOURNAL, bookkeeping.KEY, bookkeeping.LOCK)
    traced = [
        ref
        for ref in daemonsets
        if ref in map(Ref.of, found) or _existing(task, [bookkeeping.ref(purpose, ref) for purpose in purposes])
    ]
    task.changed = bool(task.changes or traced)
    if task.check_mode or not task.changed:
        return
    with Locks(task, traced):
        removal.remove(task, _existing(task, refs))
        for ref in traced:
            prepull.clear(task, ref)
            task.client.delete(bookkeeping.ref(bookkeeping.KEY, ref))
            journal.delete(task.client, ref)


def _existing(task: Task, refs: Sequence[Ref]) -> list[Json]:
    return [live for ref in refs if (live := task.reader.get(ref))]
