"""`state: rolled_back` for a release: undoes a rollout that did not succeed, or else rolls out an old revision."""

from __future__ import annotations

from ..._errors import UpkeepError
from ..._kube.objects import Ref
from ..context import Context
from ..execution import removal
from ..execution.undo import Undo
from ..journal.locks import is_locked, locked
from ..journal.state import Journal
from ..output.result import Outcome
from ..planning.release_plan import ReleasePlan
from ..planning.revisions import read_release
from ..verdict import rows
from ..workloads.daemonset import spec as ds
from ..workloads.kinds import kind_of
from .present import present

_REQUESTED = "a rollback was requested"


def release_rolled_back(context: Context, ref: Ref) -> bool:
    """True if there was something to undo."""
    release = _once_unlocked(context, ref)
    attempt = release.attempt
    if context.options.revision is not None or attempt is None or attempt.returns_to:
        return _return_to_revision(context, ref)
    if release.pending is None:
        context.warn(f"Nothing to roll back: the last rollout of {ref} is undone. Give `revision` to go further back.")
        return False
    if attempt.is_install:
        raise UpkeepError(f"Cannot roll back {ref}: its only rollout was the first install. Use `state: absent`.")
    daemonsets = list(filter(ds.is_daemonset_ref, release.pending.entries))
    with locked(context, [] if context.check_mode else [ref, *daemonsets]):
        started, release = release.pending.started, read_release(context, ref)
        if release.pending is None or release.pending.started != started:
            raise UpkeepError(f"Another run has changed {ref} meanwhile. Run this task again.")
        for each in () if context.check_mode else daemonsets:
            removal.remove_prepull_helper(context, each)
        _undo(context, release, release.pending)
    return True


def _once_unlocked(context: Context, ref: Ref) -> ReleasePlan:
    """What there is to undo is known only after a run that is under way. A killed one's locks go."""
    release = read_release(context, ref)
    owners = [ref, *filter(ds.is_daemonset_ref, release.history.objects)]
    if context.check_mode or release.pending or not any(is_locked(context, each) for each in owners):
        return release
    with locked(context, owners):
        return read_release(context, ref)


def _return_to_revision(context: Context, ref: Ref) -> bool:
    release = present(context, []).release
    for outcome in context.outcomes.values():
        outcome.rows = rows.as_restored(outcome.rows)
        outcome.state = "restored" if outcome.state == "updated" else outcome.state
    if release and (release.is_revision or release.pending):
        return True
    context.warn(f"Nothing to roll back: {ref} has the objects of revision {release and release.returns_to} already.")
    return False


def _undo(context: Context, release: ReleasePlan, journal: Journal) -> None:
    undo = Undo(context, journal.entries, [journal], release.history)
    undo.refuse_if_blocked()
    context.changed = True
    context.changes += [(live, None) for live in undo.additions.going]
    for entry in undo.restorable():
        live = undo.lives[entry.ref]
        context.changes.append((live, entry.restored(live)))
        if kind_of(entry.ref):
            is_rolled = not entry.is_restored(live)
            state = "restored" if context.check_mode and is_rolled else None
            context.outcomes[entry.ref] = Outcome(entry.ref, [_REQUESTED] if is_rolled else [], state=state)
    for sentence in undo.staying:
        context.warn(sentence)
    if not context.check_mode:
        undo.run_or_fail({}, reached=journal.entries)
