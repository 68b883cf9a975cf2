"""Puts back what a rollout wrote, and the pods with it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from ..._errors import UpkeepError
from ..._kube.client import ApiError
from ..._kube.objects import Ref, dig
from ..._pods.references import is_config
from ..context import Context, StoppedError
from ..journal import origin, store
from ..journal.entry import Entry
from ..journal.state import Journal, State
from ..last_read import conclude
from ..options import Pace
from ..planning import apply_order
from ..planning.consumers import find_consumers
from ..release.history import History
from ..verdict.goal import TaskGoal, WorkloadGoal
from ..verdict.judge import Verdict
from ..workloads import drivers, pod_template
from ..workloads.common.rollback import TakenBack, WorkloadRollback
from ..workloads.drivers import SharedWatcher
from ..workloads.fingerprint import Fingerprint
from ..workloads.kinds import kind_of
from . import removal
from .additions import Additions
from .restore import ChangedByOthersError, restore


class Undo:
    """Making one only reads. `obstacles` says what keeps the old state from coming back."""

    def __init__(
        self,
        context: Context,
        entries: Mapping[Ref, Entry],
        journals: Sequence[Journal],
        history: History | None = None,
    ) -> None:
        self._context, self._entries, self._journals = context, entries, journals
        self.lives = {ref: context.reader.get(ref) for ref in entries}
        self._foreign = {ref for ref, entry in entries.items() if not entry.is_ours(self.lives[ref])}
        self.obstacles = {ref: entries[ref].changed_by_others(self.lives[ref]) for ref in sorted(self._foreign)}
        self._restarted: set[Ref] = set()
        for ref in filter(kind_of, entries):
            self._keep_restart(entries[ref])
        changed = [ref for ref, entry in entries.items() if entry.changes_content and ref not in self._foreign]
        back = [ref for ref in changed if entries[ref].is_restored(self.lives[ref])]
        self._watcher = SharedWatcher(context, is_rollback=True)
        self._rollbacks = [
            drivers.rollback(context, entry, journal.pods, TakenBack(changed, back), self._watcher)
            for journal in reversed(journals)
            for ref, entry in reversed(journal.entries.items())
            if entry.before and kind_of(ref)
        ]
        self.additions = Additions(context, entries, self.lives, history)
        self.staying = [sentence for each in journals if each.attempt for sentence in each.attempt.staying]
        self._new_config = [
            ref for ref in changed if is_config(ref) and entries[ref].before is None and self.lives[ref]
        ]
        # The old template names these as optional, so the old pods would come back with them.
        self._in_the_way = [ref for ref in self._new_config if any(ref in each.config for each in self._rollbacks)]
        self._blocked = {each.ref for each in self._rollbacks if self._is_blocked(each)}

    def restorable(self) -> list[Entry]:
        return [entry for ref, entry in self._entries.items() if entry.before and ref not in self._foreign]

    def run(self, paces: Mapping[Ref, Pace], reached: Collection[Ref], others: Mapping[Ref, WorkloadGoal]) -> Verdict:
        """`reached` names the workloads that may have been written. `others` is for those that have no way back."""
        for journal in (each for each in self._journals if self._restarted.intersection(each.entries)):
            store.write(self._context.client, journal)
        for rollback in self._rollbacks:
            rollback.is_reached = rollback.ref in reached
        with self._watcher:
            # A new webhook could refuse what follows, and a new pod hold the port or the room of an old one.
            self.additions.remove(lambda ref: not apply_order.is_early(ref))
            objects = [each for each in self.restorable() if not (is_config(each.ref) or kind_of(each.ref))]
            refused = self._restore_objects(sorted(objects, key=lambda each: not apply_order.is_late(each.ref)))
            self._restore_config()
            self._restore_workloads([each for each in self._rollbacks if each.is_reached], paces)
            self.obstacles.update(self._restore_objects([self._entries[ref] for ref in refused]))
            if not self.obstacles:
                self.obstacles.update(self.additions.remove(lambda ref: True))
                self._delete([ref for ref in self._new_config if ref not in self._in_the_way])
            verdict = self._conclude(others)
            # One that was back may have lost a pod while the next one came back.
            if again := [each for each in self._rollbacks if each.ref in verdict.objections and not self.obstacles]:
                self._restore_workloads(again, paces)
                verdict = self._conclude(others)
        for journal in self._journals:
            if verdict.objections.keys().isdisjoint(journal.entries):
                journal.state = State.UNDONE
                store.update(self._context.client, journal)
        return verdict

    def refuse_if_blocked(self) -> None:
        """For a rollback that was asked for, which is made whole or not at all."""
        if self.obstacles:
            raise UpkeepError(f"Cannot roll back, and changed nothing: {'; '.join(self.obstacles.values())}.")

    def run_or_fail(self, paces: Mapping[Ref, Pace], reached: Collection[Ref]) -> None:
        verdict = self.run(paces, reached, others={})
        if not verdict.rolled_back:
            raise UpkeepError("\n".join([f"The rollback failed: {self.why_not(verdict)}.", *verdict.left]))

    def why_not(self, verdict: Verdict) -> str:
        """What the last read objects to, in the words of whatever stood in the way."""
        objections = {ref: text for ref, text in verdict.objections.items() if ref not in self._blocked}
        return "; ".join({**objections, **self.obstacles}.values())

    def _keep_restart(self, entry: Entry) -> None:
        """A rollout that began during a restart recorded the earlier template, which the pods may since have left."""
        restart = origin.outside_restart(entry, self.lives[entry.ref])
        if entry.before and restart and origin.is_followed(restart, self._context.reader.workload(entry.ref).pods):
            entry.before = pod_template.restarted(entry.before, restart)
            self._restarted.add(entry.ref)

    def _conclude(self, others: Mapping[Ref, WorkloadGoal]) -> Verdict:
        goals = {**others, **{each.ref: each.goal for each in self._rollbacks}}
        absent, well = [Ref.of(each) for each in self.additions.going], self.additions.made_again
        return conclude(self._context, TaskGoal(goals, is_rollback=True, present=well, absent=absent), self._entries)

    def _is_blocked(self, rollback: WorkloadRollback) -> bool:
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
        lives = [*(self.lives[each.ref] for each in self._rollbacks), *self.additions.going]
        ours = [dig(live, "metadata", "uid") for live in lives]
        needed = find_consumers(self._context, set(self._in_the_way).intersection(rollback.config), leaving=ours).of
        self.obstacles.update(
            {each: f"the old pods would read {each}, which {needed[each][0]} needs" for each in needed}
        )
        return bool(edited or needed)

    def _restore_objects(self, entries: Sequence[Entry]) -> dict[Ref, str]:
        """Returns what was refused. A webhook may admit it once its own pods are back."""
        refused = {}
        for entry in entries:
            try:
                restore(self._context, entry)
            except (ApiError, ChangedByOthersError) as error:
                refused[entry.ref] = error.message.rstrip(".")
        return refused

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

    def _restore_workloads(self, rollbacks: Sequence[WorkloadRollback], paces: Mapping[Ref, Pace]) -> None:
        ours = [each for each in rollbacks if each.ref not in self._foreign]
        free = {each: paces.get(each.ref, self._context.options.pace) for each in ours if each.ref not in self._blocked}
        for rollback in (each for each in ours if each not in free):
            self._attempt(rollback.ref, rollback.restore_object_alone)
        started = [each for each, pace in free.items() if self._attempt(each.ref, partial(each.start, pace))]
        for rollback in started:
            self._attempt(rollback.ref, partial(rollback.finish, free[rollback]))

    def _attempt(self, ref: Ref, action: Callable[[], None]) -> bool:
        try:
            action()
        except StoppedError:
            raise
        except ChangedByOthersError as error:
            self.obstacles[ref] = error.message
        except UpkeepError as error:
            self.obstacles[ref] = f"the old pods of {ref} did not come back: {error.message}"
        return ref not in self.obstacles

    def _delete(self, config: Sequence[Ref]) -> None:
        needed = removal.keep_what_is_named(self._context, config, leaving=(), if_unsure=True)
        for ref in (each for each in config if each not in needed):
            self._delete_if_ours(ref)

    def _delete_if_ours(self, ref: Ref) -> None:
        live = self._context.client.get(ref)
        if live and self._entries[ref].is_ours(live):
            self._context.changed |= self._context.client.delete(ref, uid=live["metadata"]["uid"])
