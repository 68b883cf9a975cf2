"""Puts back what a rollout wrote, and the pods with it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..._errors import UpkeepError
from ..._kube.apply import differs
from ..._kube.client import ApiError
from ..._kube.objects import Json, Ref, annotation, content
from ..context import Context, StoppedError
from ..journal.entry import Entry
from ..options import Pace
from ..output import messages
from ..planning import refusals
from ..workloads.daemonset import adoption
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.driver import Driver
from ..workloads.fingerprint import Fingerprint, is_config, uses

_CONFLICT_TRIES = 10


@dataclass
class Undo:
    """`obstacles` says, when it has run, why the old state is not back."""

    context: Context
    entries: Mapping[Ref, Entry]
    obstacles: list[str] = field(default_factory=list)
    lives: dict[Ref, Json | None] = field(default_factory=dict)
    _blocked: set[Ref] = field(default_factory=set)

    def __post_init__(self) -> None:
        """Only reads."""
        self.lives = {ref: self.context.reader.get(ref) for ref in self.entries}
        self._foreign = {ref for ref, entry in self.entries.items() if not entry.is_ours(self.lives[ref])}
        self.obstacles = [f"{ref} was changed by someone else, and is left as it is" for ref in sorted(self._foreign)]
        for ref, entry in self.entries.items():
            if entry.before and ds.is_daemonset(entry.before) and self._cannot_go_back(ref, entry.before):
                self._blocked.add(ref)

    def restorable(self) -> list[Entry]:
        return [entry for ref, entry in self.entries.items() if entry.before and ref not in self._foreign]

    def run(self, paces: Mapping[Ref, Pace], spared: Mapping[Ref, frozenset[str]]) -> None:
        """`paces` names the DaemonSets whose pods may have changed."""
        for entry in self.restorable():
            if is_config(entry.ref):
                self._restore(entry, hold=False)
        for entry in reversed(self.restorable()):
            if entry.ref in paces:
                self._restore_daemonset(entry, paces[entry.ref], spared.get(entry.ref, frozenset()))
        if not self.obstacles:
            self._delete_new_config()

    def _cannot_go_back(self, ref: Ref, before: Json) -> bool:
        """New pods of the old template are only as good as the config that they would find."""
        used = [use.ref for use in uses(before)]
        if self._foreign.intersection([ref, *used]):
            return True
        inputs = self.context.reader.inputs(each for each in used if each not in self.entries)
        inputs.update({each: self.entries[each].before for each in used if each in self.entries})
        key = self.context.reader.key(ref)
        old, new = Fingerprint.read(before, key), Fingerprint.read(self.lives[ref], key)
        unrecorded = {each: obj for each, obj in inputs.items() if not old.knows(each) and each not in self.entries}
        edited = old.changed(inputs) + new.changed(unrecorded)
        self.obstacles += [f"{each} was edited outside this task, so its old data is gone" for each in edited]
        return bool(edited)

    def _restore_daemonset(self, entry: Entry, pace: Pace, spared: frozenset[str]) -> None:
        context, before, live = self.context, entry.before or {}, self.lives[entry.ref]
        if entry.ref in self._blocked:
            if live and not refusals.selector_changed(before, live):
                self._restore(entry, hold=True)
            return
        if adoption.is_needed(before, live):
            adoption.hand_over(context, before)
        driver = Driver(context, before, pace, spared)
        try:
            restored = driver.run(lambda hold: self._restore(entry, hold))
            driver.release(restored, annotation(restored, ds.FINGERPRINT))
        except StoppedError:
            raise
        except UpkeepError as error:
            self.obstacles.append(f"the old pods of {entry.ref} did not come back: {error.message}")
        result = context.outcomes[entry.ref]
        result.rows = messages.restored(result, driver.rows)

    def _restore(self, entry: Entry, hold: bool) -> Json:
        client, tries_left = self.context.client, _CONFLICT_TRIES
        while True:
            live = client.get(entry.ref)
            if not entry.is_ours(live):
                raise UpkeepError(f"{entry.ref} was changed by someone else, and is left as it is")
            wanted = ds.held(entry.restored(live)) if hold else entry.restored(live)
            if live and not differs(live, wanted):
                return live
            self.context.changed = True
            try:
                if live and live.get("immutable"):
                    client.delete(entry.ref, uid=live["metadata"]["uid"])
                    live = None
                return client.replace(wanted) if live else client.create(content(wanted))
            except ApiError as error:
                tries_left -= 1
                if error.status != 409 or not tries_left:
                    raise

    def _delete_new_config(self) -> None:
        """All but what a DaemonSet still needs: one that was first installed here, or has pods left as they were."""
        needed = {
            use.ref
            for ref, live in self.lives.items()
            if live and ds.is_daemonset(live) and (self.entries[ref].before is None or self._has_stale_pods(ref))
            for use in uses(live)
        }
        for ref, entry in self.entries.items():
            live = (
                self.context.client.get(ref) if entry.before is None and is_config(ref) and ref not in needed else None
            )
            if live and entry.is_ours(live):
                self.context.changed |= self.context.client.delete(ref, uid=live["metadata"]["uid"])

    def _has_stale_pods(self, ref: Ref) -> bool:
        return bool(self.context.outcomes[ref].having("stale"))
