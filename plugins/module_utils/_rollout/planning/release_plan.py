"""What a task is going to do to a release as a whole. Pure."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from ..._kube.objects import Json, Ref
from ..._manifest import hooks
from ..journal.state import Attempt, Journal, State
from ..release import marks
from ..release.history import History
from ..workloads import copies


class Pruning(NamedTuple):
    removable: list[Json]  # in the order of removal
    spared: dict[Ref, str]  # with the cause
    postponed: list[Ref]  # those of them that a later run tries again


@dataclass
class ReleasePlan:
    history: History
    journal: Journal | None
    manifests: dict[Ref, Json] = field(default_factory=dict)  # the release as it is to be
    untouched: set[Ref] = field(default_factory=set)  # those of them that are not applied
    returns_to: int | None = None
    key: bytes | None = None  # a new one, for the workloads that share the release's
    expired: list[Ref] = field(default_factory=list)  # Jobs that have finished and are gone
    is_continued: bool = False
    is_install: bool = False
    phase: str | None = None  # of the hooks that run
    pruning: Pruning = field(default_factory=lambda: Pruning([], {}, []))

    @property
    def ref(self) -> Ref:
        return self.history.release

    @property
    def attempt(self) -> Attempt | None:
        """That of the journal, unless it has succeeded."""
        return self.journal.attempt_since(self.history.number) if self.journal else None

    @property
    def pending(self) -> Journal | None:
        return self.journal if self.attempt and self.journal and self.journal.state is State.PENDING else None

    @property
    def has_traces(self) -> bool:
        """Of a run that did not end."""
        return bool(self.journal and self.journal.state is State.PENDING)

    def pending_for(self, workload: Ref) -> Journal | None:
        pending = self.pending
        return replace(pending, owner=workload) if pending and workload in pending.entries else None

    @cached_property
    def is_revision(self) -> bool:
        return self.history.number is None or _compared(self.manifests) != _compared(self.history.manifests)

    @cached_property
    def digest(self) -> str:
        manifests = sorted(json.dumps(body, sort_keys=True) for body in _compared(self.manifests).values())
        return hashlib.sha256("".join(manifests).encode()).hexdigest()[:32]

    @property
    def is_paused_here(self) -> bool:
        """Whether a run with these manifests has paused, and so has run the hooks that come first."""
        return bool(self.pending and self.attempt and self.attempt.paused == self.digest)

    @property
    def revision(self) -> int | None:
        """After a success."""
        return self.history.next_number if self.is_revision else self.history.number

    @cached_property
    def dropped(self) -> list[Ref]:
        """What an earlier revision or a failed attempt applied, and this one lacks."""
        added = [ref for ref, entry in self.pending.entries.items() if not entry.before] if self.pending else []
        added = [ref for ref in added if not copies.is_copy(ref)]
        staying = set(map(marks.identity, self.manifests))
        earlier = {marks.identity(ref): ref for ref in [*self.history.dropped, *self.history.objects, *added]}
        return [ref for identity, ref in earlier.items() if identity not in staying]


def _compared(manifests: Mapping[Ref, Json]) -> dict[Ref, Json]:
    return {ref: body for ref, body in manifests.items() if hooks.counts_as_change(body)}
