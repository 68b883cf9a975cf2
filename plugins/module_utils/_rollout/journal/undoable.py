"""What `state: rolled_back` may undo, in each state of a journal. Pure functions."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from ..._errors import UpkeepError
from ..._kube.objects import Ref
from ..._text import first_few
from ..workloads.fingerprint import Objects
from .entry import Entry, signature
from .state import Journal, State


def last_rollout(daemonsets: Sequence[Ref], found: Sequence[Journal]) -> list[Journal]:
    """A DaemonSet that a later run of the same task left alone was no part of the last rollout."""
    latest = [each for each in found if not any(_left_alone(each, other) for other in found)]
    if not any(each.entry.before for each in latest):
        cause = (
            "its only rollout was the first install. Use `state: absent`" if latest else "no rollout of it is on record"
        )
        raise UpkeepError(f"Cannot roll back {first_few(daemonsets) or 'anything, as no DaemonSet matches'}: {cause}.")
    return latest


def what_to_undo(latest: Sequence[Journal], lives: Objects, edited: Collection[Ref]) -> list[Journal]:
    """Empty if all is as it was. `edited` is the config that differs from what the pods were rolled onto."""
    journals = [each for each in latest if each.state is not State.UNDONE]
    is_back = all(entry.is_restored(lives[entry.ref]) for each in journals for entry in _restorable(each))
    if is_back and not any(each.state is State.PENDING for each in journals):
        journals = []
    if obstacles := list(_obstacles(journals, lives, edited) if journals else _released_since(latest, lives)):
        raise UpkeepError(f"Cannot roll back, and changed nothing: {'; '.join(dict.fromkeys(obstacles))}.")
    return journals


def _left_alone(journal: Journal, other: Journal) -> bool:
    if other.left_alone is not None:
        return other.left_alone.get(str(journal.owner)) == journal.started
    is_peer = str(journal.owner) in other.peers and other.started != journal.started
    return is_peer and journal.left_alone is None and other.resource_version > journal.resource_version


def _restorable(journal: Journal) -> list[Entry]:
    return [entry for entry in journal.entries.values() if entry.before]


def _obstacles(journals: Sequence[Journal], lives: Objects, edited: Collection[Ref]) -> Iterator[str]:
    befores: dict[Ref, str] = {}
    for journal in journals:
        for ref, entry in journal.entries.items():
            if befores.setdefault(ref, signature(entry.before)) != signature(entry.before):
                yield f"separate rollouts changed {ref}, and each has another old state. Name one DaemonSet"
    for journal in (each for each in journals if each.state is State.FINISHED):
        live = lives[journal.owner]
        if live is None or not journal.entry.has_written(live):
            yield f"the last rollout is not what runs, because {journal.entry.changed_by_others(live)}"
        for ref in (each for each in edited if each not in befores):
            yield f"the last rollout is not what runs, because {ref} was changed by someone else"


def _released_since(latest: Sequence[Journal], lives: Objects) -> Iterator[str]:
    for entry in (entry for journal in latest for entry in _restorable(journal)):
        if not entry.is_restored(lives[entry.ref]):
            yield f"the last rollout is undone already, and since then {entry.changed_by_others(lives[entry.ref])}"
