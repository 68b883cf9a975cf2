"""Puts back what a rollout wrote, and the pods with it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from ..._errors import UpkeepError
from ..._kube.objects import Ref, dig
from ..context import Context, StoppedError
from ..journal import store
from ..journal.entry import Entry
from ..journal.state import Journal, State
from ..last_read import conclude
from ..options import Pace
from ..planning.consumers import find_consumers
from ..verdict.goal import DaemonSetGoal, TaskGoal
from ..verdict.judge import Verdict
from ..workloads.daemonset.rollback import Rollback
from ..workloads.fingerprint import Fingerprint
from ..workloads.references import is_config
from . import removal
from .restore import ChangedByOthersError, restore


class Undo:
    """Making one only reads. `obstacles` says what keeps the old state from coming back."""

    def __init__(self, context: Context, entries: Mapping[Ref, Entry], journals: Sequence[Journal]) -> None:
        self._context, self._entries, self._journals = context, entries, journals
        self.lives = {ref: context.reader.get(ref) for ref in entries}
        self._foreign = {ref for ref, entry in entries.items() if not entry.is_ours(self.lives[ref])}
        self.obstacles = {ref: entries[ref].changed_by_others(self.lives[ref]) for ref in sorted(self._foreign)}
        changed = [ref for ref, entry in entries.items() if entry.changes_content and ref not in self._foreign]
        back = [ref for ref in changed if entries[ref].is_restored(self.lives[ref])]
        self._rollbacks = [Rollback(context, each, changed, back) for each in reversed(journals) if each.entry.before]
        self._new_config = [
            ref for ref in changed if is_config(ref) and entries[ref].before is None and self.lives[ref]
        ]
        # The old template names these as optional, so the old pods would come back with them.
        self._in_the_way = [ref for ref in self._new_config if any(ref in each.config for each in self._rollbacks)]
        self._blocked = {each.ref for each in self._rollbacks if self._is_blocked(each)}

    def restorable(self) -> list[Entry]:
        return [entry for ref, entry in self._entries.items() if entry.before and ref not in self._foreign]

    def run(self, paces: Mapping[Ref, Pace], reached: Collection[Ref], others: Mapping[Ref, DaemonSetGoal]) -> Verdict:
        """`reached` names the DaemonSets that may have been written. `others` is for those that have no way back."""
        for rollback in self._rollbacks:
            rollback.is_reached = rollback.ref in reached
        self._restore_config()
        self._restore_daemonsets([each for each in self._rollbacks if each.is_reached], paces)
        if not self.obstacles:
            self._delete([ref for ref in self._new_config if ref not in self._in_the_way])
        goal = TaskGoal({**others, **{each.ref: each.goal for each in self._rollbacks}}, is_rollback=True)
        verdict = conclude(self._context, goal, self._entries)
        # One that was back may have lost a pod while the next one came back.
        if again := [each for each in self._rollbacks if each.ref in verdict.objections and not self.obstacles]:
            self._restore_daemonsets(again, paces)
            verdict = conclude(self._context, goal, self._entries)
        for journal in self._journals:
            if verdict.objections.keys().isdisjoint(journal.entries):
                journal.state = State.UNDONE
                store.update(self._context.client, journal)
        return verdict

    def why_not(self, verdict: Verdict) -> str:
        """What the last read objects to, in the words of whatever stood in the way."""
        objections = {ref: text for ref, text in verdict.objections.items() if ref not in self._blocked}
        return "; ".join({**objections, **self.obstacles}.values())

    def _is_blocked(self, rollback: Rollback) -> bool:
        """New pods of the old template are only as good as the config that they would find."""
        reader, entries = self._context.reader, self._entries
        if self._foreign.intersection([rollback.ref, *rollback.config]):
            return True
        inputs = reader.inputs(each for each in rollback.config if each not in entries)
        inputs.update({each: entries[each].before for each in rollback.config if each in entries})
        key = reader.key(rollback.ref)
        old, new = Fingerprint.read(rollback.before, key), Fingerprint.read(self.lives[rollback.ref], key)
        unrecorded = {each: obj for each, obj in inputs.items() if not old.knows(each) and each not in entries}
        edited = old.changed(inputs) + new.changed(unrecorded)
        self.obstacles.update(
            {each: f"{each} was edited outside this task, so its old data is gone" for each in edited}
        )
        ours = [dig(self.lives[each.ref], "metadata", "uid") for each in self._rollbacks]
        needed = find_consumers(self._context, set(self._in_the_way).intersection(rollback.config), leaving=ours).of
        self.obstacles.update(
            {each: f"the old pods would read {each}, which {needed[each][0]} needs" for each in needed}
        )
        return bool(edited or needed)

    def _restore_config(self) -> None:
        """Pods are marked before, in case the run is killed, and after, in case one has restarted meanwhile."""
        for rollback in self._rollbacks:
            rollback.mark_exposed_pods()
        for entry in (each for each in self.restorable() if is_config(each.ref)):
            try:
                restore(self._context, entry)
            except ChangedByOthersError as error:
                self.obstacles[entry.ref] = error.message
                self._blocked.update(each.ref for each in self._rollbacks if entry.ref in each.config)
        affected = {each.ref for each in self._rollbacks if set(each.config).intersection(self._in_the_way)}
        if affected & self._blocked:
            self._blocked |= affected
        else:
            for ref in self._in_the_way:
                self._delete_if_ours(ref)
        for rollback in self._rollbacks:
            rollback.mark_exposed_pods()

    def _restore_daemonsets(self, rollbacks: Sequence[Rollback], paces: Mapping[Ref, Pace]) -> None:
        for rollback in (each for each in rollbacks if each.ref not in self._foreign):
            try:
                if rollback.ref in self._blocked:
                    rollback.restore_object_alone()
                else:
                    rollback.run(paces[rollback.ref])
            except StoppedError:
                raise
            except ChangedByOthersError as error:
                self.obstacles[rollback.ref] = error.message
            except UpkeepError as error:
                self.obstacles[rollback.ref] = f"the old pods of {rollback.ref} did not come back: {error.message}"

    def _delete(self, config: Sequence[Ref]) -> None:
        needed = removal.keep_what_is_named(self._context, config, leaving=(), if_unsure=True)
        for ref in (each for each in config if each not in needed):
            self._delete_if_ours(ref)

    def _delete_if_ours(self, ref: Ref) -> None:
        live = self._context.client.get(ref)
        if live and self._entries[ref].is_ours(live):
            self._context.changed |= self._context.client.delete(ref, uid=live["metadata"]["uid"])
