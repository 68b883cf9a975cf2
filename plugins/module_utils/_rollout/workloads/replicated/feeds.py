"""Deployments, StatefulSets and Jobs as they are now, from a few watches for each namespace."""

from __future__ import annotations

from collections import defaultdict, deque
from typing import Any

from ...._kube.lists import Source
from ...._kube.objects import Json, Ref, resource_version
from ...._kube.watch import Change, Watch
from ...._pods.pod import Event, Pod
from ...context import Context
from ...reader import replica_sets_in, warnings_in
from ..kinds import replicated_kind
from .snapshot import Snapshot

_BLIND = "This user may not read events, so a refused pod or a failed mount shows only as a time-out."
_EVENTS_KEPT = 5  # of one subject, until it turns out to be ours


class Feeds(Watch):
    def __init__(self, context: Context) -> None:
        super().__init__(context.client)
        self._context = context
        self._wanted: set[Ref] = set()
        self._followed: set[tuple[str, str | None]] = set()
        self._known: defaultdict[str, dict[str, Any]] = defaultdict(dict)  # by kind and UID
        self._gone: dict[str, Json] = {}
        self._events: defaultdict[str, deque[Event]] = defaultdict(lambda: deque(maxlen=_EVENTS_KEPT))
        self._old_events: dict[str, Event] = {}

    def open(self, ref: Ref) -> None:
        """Before the workload is read or written, so that no later change is missed."""
        self._wanted.add(ref)
        sources = [
            Source(
                ref.api_version, ref.kind, ref.namespace, keep=lambda obj: obj if Ref.of(obj) in self._wanted else None
            ),
            Source("v1", "Pod", ref.namespace, keep=Pod.of),
            *([replica_sets_in(ref.namespace)] if replicated_kind(ref).has_replica_sets else []),
        ]
        for source in filter(self._is_new, sources):
            self.take([Change(source.kind, value, False) for value in self.follow(source)])
        if self._is_new(warnings := warnings_in(ref.namespace)):
            old = self._context.reader.if_allowed(lambda: self.follow(warnings), _BLIND) or ()
            self._old_events.update({event.subject: event for event in old})

    def take(self, changes: list[Change]) -> None:
        for kind, value, gone in (change for change in changes if change.value):
            if kind == "Event":
                self._events[value.subject].extend(() if gone else [value])
                continue
            uid = value["metadata"]["uid"] if isinstance(value, dict) else value.uid
            self._known[kind][uid] = value
            if gone:
                del self._known[kind][uid]
                self._gone.update({uid: value} if isinstance(value, dict) else {})

    def is_gone(self, written: Json) -> bool:
        return written["metadata"]["uid"] in self._gone

    def snapshot(self, written: Json) -> Snapshot:
        """Never older than what was written. Of one that is gone, its last state."""
        uid = written["metadata"]["uid"]
        seen = self._gone.get(uid) or self._known[written["kind"]].get(uid, written)
        live = max(seen, written, key=resource_version)
        pods, replica_sets = self._known["Pod"].values(), self._known["ReplicaSet"].values()
        return Snapshot.of(replicated_kind(Ref.of(written)), live, pods, replica_sets)

    def new_events(self, subjects: list[str]) -> list[Event]:
        return [event for subject in subjects for event in self._events.pop(subject, ())]

    def old_events(self, subjects: list[str]) -> list[Event]:
        return [self._old_events.pop(subject) for subject in subjects if subject in self._old_events]

    def _is_new(self, source: Source) -> bool:
        is_new = (source.kind, source.namespace) not in self._followed
        self._followed.add((source.kind, source.namespace))
        return is_new
