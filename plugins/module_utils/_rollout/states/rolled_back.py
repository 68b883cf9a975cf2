"""`state: rolled_back`: undoes the last rollout, from its journals."""

from __future__ import annotations

from collections.abc import Sequence

from ..._errors import UpkeepError
from ..._kube.apply import differs
from ..._kube.objects import Json, Ref
from ..._manifest.documents import Document
from ..._text import first_few
from ..context import Context
from ..execution.undo import Undo
from ..journal import store
from ..journal.locks import Locks, is_locked
from ..journal.store import Journal
from ..output import messages
from ..output.messages import Outcome
from ..planning import refusals
from ..planning.resolve import daemonsets_of
from ..workloads.daemonset import prepull
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.driver import glance


def rolled_back(context: Context, documents: Sequence[Document]) -> bool:
    """True if there was something to undo."""
    daemonsets = daemonsets_of(context, documents)
    context.outcomes.update({ref: Outcome(ref, []) for ref in daemonsets})
    if not _last_rollout(context, daemonsets) and not any(is_locked(context, ref) for ref in daemonsets):
        return False
    with Locks(context, [] if context.check_mode else daemonsets):
        journals = _last_rollout(context, daemonsets)
        undo = Undo(context, {ref: entry for each in journals for ref, entry in each.entries.items()})
        if undo.obstacles:
            raise UpkeepError(f"Cannot roll back, and changed nothing: {'; '.join(undo.obstacles)}.")
        for entry in undo.restorable():
            _foretell_restore(context, undo.lives[entry.ref], entry.restored(undo.lives[entry.ref]))
        if not context.check_mode:
            _undo(context, undo, journals)
    return bool(journals)


def _foretell_restore(context: Context, live: Json | None, restored: Json) -> None:
    context.changes.append((live, restored))
    context.reader.secrets.note([restored])
    context.changed |= context.check_mode and differs(live, restored)
    if ds.is_daemonset(restored):
        refusals.check_owner(live)
        result = context.outcomes[Ref.of(restored)]
        result.reasons = ["a rollback was requested", *(ds.template_changes(live, restored) if live else ())]
        if context.check_mode:
            result.rows = messages.restored(result, messages.rows(glance(context, live, restored), foretold=True))


def _undo(context: Context, undo: Undo, journals: list[Journal]) -> None:
    for each in journals:
        each.state = store.PENDING
        store.update(context.client, each)
        prepull.clear(context, each.daemonset)
    undo.run({each.daemonset: context.options.pace for each in journals}, {})
    if undo.obstacles:
        raise UpkeepError(
            f"The rollback failed: {'; '.join(undo.obstacles)}.\n"
            "The DaemonSet stays OnDelete, so that the failure cannot spread. The next good run restores its strategy."
        )
    for each in journals:
        each.state = store.UNDONE
        store.update(context.client, each)
        before = each.entries[each.daemonset].before
        for warning in (
            messages.warnings(context.outcomes[each.daemonset], drain_only=ds.is_drain_only(before)) if before else ()
        ):
            context.warn(warning)


def _last_rollout(context: Context, daemonsets: Sequence[Ref]) -> list[Journal]:
    """A DaemonSet that a later run of the same task left alone was no part of the last rollout."""
    found = [each for ref in daemonsets if (each := store.read(context.client, ref, only_pending=False))]
    latest = [
        each
        for each in found
        if not any(str(each.daemonset) in other.peers and other.started > each.started for other in found)
    ]
    if not any(each.entries[each.daemonset].before for each in latest):
        cause = (
            "its only rollout was the first install. Use `state: absent`" if latest else "no rollout of it is on record"
        )
        raise UpkeepError(f"Cannot roll back {first_few(daemonsets) or 'anything, as no DaemonSet matches'}: {cause}.")
    return [each for each in latest if each.state != store.UNDONE]
