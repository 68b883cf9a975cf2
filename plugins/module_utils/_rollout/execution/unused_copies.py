"""Removes the copies of config that nothing names any more."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from ..._kube.objects import Json, Ref
from ..context import Context
from ..journal import store
from ..planning.consumers import find_consumers
from ..workloads import copies
from ..workloads.kinds import kind_of


def remove_unused_copies(context: Context, objects: Collection[Ref], needed: Collection[Ref] = ()) -> None:
    """Those of the workloads among `objects`, under their locks. A kept revision counts, and so does the way back."""
    workloads = list(filter(kind_of, objects))
    owners = {str(owner): owner for owner in map(context.reader.key_owner, workloads)}
    found = {
        Ref.of(copy): copy
        for namespace in {ref.namespace for ref in workloads}
        for kind in ("ConfigMap", "Secret")
        for copy in _listed(context, kind, namespace)
        if copies.owner_of(copy) in owners and Ref.of(copy) not in needed
    }
    consumers = find_consumers(context, found, leaving=(), with_revisions=True)
    unused = set() if consumers.unread else found.keys() - consumers.of.keys()
    for owner in owners.values() if unused else ():
        unused -= _needed_to_go_back(context, owner)
    for ref in sorted(unused):
        context.changed |= context.client.delete(ref, uid=found[ref]["metadata"]["uid"])


def _listed(context: Context, kind: str, namespace: str | None) -> list[Json]:
    selector = f"{copies.LABEL}={copies.VERSION}"
    return context.reader.if_allowed(lambda: context.client.list("v1", kind, namespace, selector)) or []


def _needed_to_go_back(context: Context, owner: Ref) -> set[Ref]:
    journal = None
    with suppress(store.DamagedError):
        journal = store.read(context.client, owner, only_pending=False) if context.options.state != "absent" else None
    befores = (entry.before for entry in (journal.entries.values() if journal else ()) if kind_of(entry.ref))
    return {copy for before in befores for copy in copies.named_by(before).values()}
