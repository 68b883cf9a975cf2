"""`state: rolled_back`: undoes the last rollout, from its journals."""

from __future__ import annotations

from collections.abc import Sequence

from ..._kube.apply import differs
from ..._kube.objects import Json, Ref
from ..._manifest.documents import Document
from ..._text import first_few
from ..context import Context
from ..execution import removal
from ..execution.undo import Undo
from ..journal import store, undoable
from ..journal.locks import is_locked, locked
from ..journal.state import Journal, State
from ..output import messages
from ..output.result import Outcome
from ..planning import refusals
from ..planning.resolve import daemonsets_of
from ..verdict import rows
from ..verdict.daemonset import node_states
from ..workloads import pod_template
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.driver import goal_for
from ..workloads.fingerprint import Fingerprint, uses


def rolled_back(context: Context, documents: Sequence[Document]) -> bool:
    """True if there was something to undo."""
    daemonsets = daemonsets_of(context, documents)
    context.outcomes.update({ref: Outcome(ref, []) for ref in daemonsets})
    if any(is_locked(context, ref) for ref in daemonsets) or _what_to_undo(context, daemonsets):
        with locked(context, [] if context.check_mode else daemonsets):
            if journals := _what_to_undo(context, daemonsets):
                _undo(context, journals)
                return True
    context.warn(f"Nothing to roll back: {first_few(daemonsets)} is as it was before the last rollout.")
    return False


def _what_to_undo(context: Context, daemonsets: Sequence[Ref]) -> list[Journal]:
    reader = context.reader
    found = [each for ref in daemonsets if (each := store.read(context.client, ref, only_pending=False))]
    latest = undoable.last_rollout(daemonsets, found)
    reader.secrets.note(entry.before for each in latest for entry in each.entries.values())
    lives = {ref: reader.get(ref) for each in latest for ref in each.entries}
    edited = [
        ref
        for each in latest
        if (live := lives[each.owner])
        for ref in Fingerprint.read(live, reader.key(each.owner)).changed(reader.inputs(use.ref for use in uses(live)))
    ]
    return undoable.what_to_undo(latest, lives, edited)


def _undo(context: Context, journals: list[Journal]) -> None:
    undo = Undo(context, {ref: entry for each in journals for ref, entry in each.entries.items()}, journals)
    undo.refuse_if_blocked()
    for entry in undo.restorable():
        _foretell_restore(context, undo.lives[entry.ref], entry.restored(undo.lives[entry.ref]))
    if context.check_mode:
        return
    for each in journals:
        each.state = State.PENDING
        store.update(context.client, each)
        removal.remove_prepull_helper(context, each.owner)
    paces = {each.owner: context.options.pace for each in journals}
    undo.run_or_fail(paces, reached=paces)
    for each in journals:
        if before := each.entry.before:
            for warning in messages.warnings(context.outcomes[each.owner], drain_only=ds.is_drain_only(before)):
                context.warn(warning)


def _foretell_restore(context: Context, live: Json | None, restored: Json) -> None:
    context.changes.append((live, restored))
    context.changed |= context.check_mode and differs(live, restored)
    if ds.is_daemonset(restored):
        refusals.check_owner(live)
        result = context.outcomes[Ref.of(restored)]
        result.reasons = ["a rollback was requested", *(pod_template.template_changes(live, restored) if live else ())]
        if context.check_mode:
            states = node_states(
                context.reader.snapshot(live), goal_for(context, restored), template=pod_template.template(restored)
            )
            result.rows = rows.as_restored(rows.rows(states, foretold=True))
