"""Keeps a task's journals in step with its writes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ..._kube.objects import Json, Ref
from ..._pods.references import is_config
from ..context import Context
from ..journal import names, origin, parts, store
from ..journal.entry import Entry
from ..journal.quota import QuotaError, explaining_quotas
from ..journal.state import Journal, State
from ..planning.plan import Plan
from ..planning.steps import Step
from ..planning.workload_plan import DaemonSetPlan
from ..verdict.judge import Verdict
from ..workloads import copies


class JournalWriter:
    """`entries` covers the whole task. Each DaemonSet's journal holds its share of them."""

    def __init__(self, context: Context, plan: Plan) -> None:
        self._context, self._plan = context, plan
        self.entries: dict[Ref, Entry] = {}
        self.journals: dict[Ref, Journal] = {}
        self._shared_with_others: set[Ref] = set()
        self.started = plan.timestamp

    @property
    def is_install(self) -> bool:
        return not any(journal.entry.before for journal in self.journals.values())

    def open(self) -> None:
        """Before the first change. What a killed or failed run began stays part of this rollout."""
        plan = self._plan
        config = [step for step in plan.steps_to_journal if is_config(step.ref) and (step.changes or plan.recreates)]
        changing = [each for each in plan.daemonsets if self._is_rollout(each, [step.ref for step in config])]
        last = {each.ref: self._last_journal(each) for each in plan.daemonsets if changing}
        continued = {each.ref: journal for each in changing if (journal := self._continue(each, last[each.ref]))}
        for step in config:
            self.entries.setdefault(step.ref, Entry.starting_from(step.ref, step.live))
            self._expect(step.live, step.desired, step.after, removed=plan.recreates)
        left_alone = {
            str(each.ref): journal.started
            for each in plan.daemonsets
            if each not in changing and (journal := last.get(each.ref))
        }
        for each in changing:
            after = plan.after(each)
            self.entries.setdefault(each.ref, each.starting_entry())
            self._expect(each.live, each.desired, after, removed=plan.recreates or each.is_removed_first(after))
            peers = [str(other.ref) for other in plan.daemonsets if other is not each]
            entries = {ref: self.entries[ref] for ref in (*plan.config_for(each, list(self.entries)), each.ref)}
            pods = continued[each.ref].pods if each.ref in continued else each.working_pods()
            self.journals[each.ref] = Journal(each.ref, State.PENDING, plan.timestamp, peers, entries, pods, left_alone)
        self._store(first=[ref for ref in self.journals if not last[ref]])

    def add(self, steps: list[Step]) -> None:
        """Before deferred config is written. Until then, a rollback has no reason to doubt an old pod."""
        steps = [step for step in steps if is_config(step.ref) or self._plan.release]
        for step in steps:
            self.entries.setdefault(step.ref, Entry.starting_from(step.ref, step.live))
            self._expect(step.live, step.desired, step.after, removed=False)
        for journal, refs in self._shares([step.ref for step in steps]):
            journal.entries.update({ref: self.entries[ref] for ref in refs})
            store.write(self._context.client, journal)

    def pause(self) -> None:
        """Its journals stay pending."""

    def note(self, written: Json) -> None:
        """After a write: a server with no dry run may have stored something other than was foretold."""
        ref = Ref.of(written)
        if ref in self.entries and ref not in self._shared_with_others and self.entries[ref].note(written):
            for each in self.journals.values():
                if ref in each.entries:
                    store.update(self._context.client, each)

    def note_step(self, written: Json) -> None:
        """A DaemonSet's journal holds only config, which the server stores as it is."""

    def finish(self, verdict: Verdict) -> None:
        for ref, entry in self.entries.items():
            entry.forget_all_but(verdict.read.lives[ref])
        for each in self.journals.values():
            each.state = State.FINISHED
            store.update(self._context.client, each)

    def _shares(self, config: list[Ref]) -> Iterator[tuple[Journal, list[Ref]]]:
        """A staged rollout may have finished long before its config can be written."""
        for each in self._plan.daemonsets:
            refs, journal = self._plan.config_for(each, config), self.journals.get(each.ref)
            if refs and journal is None and (journal := self._last_journal(each)):
                old, new = (copies.named_by(obj) for obj in (journal.entry.before, each.live))
                is_last = journal.entry.before and journal.entry.has_written(each.live)
                refs = [ref for ref in refs if is_last and ref not in journal.entries and old.get(ref) != new.get(ref)]
            if journal and refs:
                yield journal, refs

    def _is_rollout(self, daemonset: DaemonSetPlan, config: list[Ref]) -> bool:
        """Taking a baseline is none, and must not push the last real one out of the journal."""
        plan, predicted = self._plan, daemonset.predicted
        if daemonset.pending or plan.recreates or plan.config_for(daemonset, config):
            return True
        return daemonset.differs_from_live(predicted) or plan.after(daemonset)["spec"] != predicted["spec"]

    def _last_journal(self, daemonset: DaemonSetPlan) -> Journal | None:
        with suppress(store.DamagedError):  # it is about to be replaced
            return daemonset.pending or store.read(self._context.client, daemonset.ref, only_pending=False)
        return None

    def _continue(self, daemonset: DaemonSetPlan, last: Journal | None) -> Journal | None:
        if last is None or not (daemonset.pending or daemonset.snapshot.last_good_template):
            return None
        reader = self._context.reader
        reader.secrets.note(entry.before for entry in last.entries.values())
        lives = {ref: reader.get(ref) for ref in last.entries}
        if not origin.is_continued(last, daemonset.snapshot, lives, has_checks=bool(self._context.options.checks)):
            return None
        for ref, entry in last.entries.items():
            self.entries.setdefault(ref, entry)
        return last

    def _expect(self, live: Json | None, declared: Json | None, after: Json, *, removed: bool) -> None:
        entry = self.entries[Ref.of(after)]
        if origin.keeps_outside_edit(entry, live, declared, after):
            self._shared_with_others.add(entry.ref)
        else:
            entry.note(after)
        if removed:
            entry.note(None)

    def _store(self, first: list[Ref]) -> None:
        """What a quota may refuse comes first, so that a refusal costs no DaemonSet its last journal."""
        client, made, owner_of = self._context.client, list[Ref](), self._context.reader.key_owner
        keys = {owner_of(each.ref): each.recorded.key for each in self._plan.workloads if each.key_is_new}
        try:
            for owner, key in keys.items():
                with explaining_quotas(owner):
                    made.append(
                        Ref.of(client.put(names.new(names.KEY, owner, data={"key": parts.encoded(key or b"")})))
                    )
            for ref in sorted(self.journals, key=lambda ref: ref not in first):
                with explaining_quotas(ref):
                    store.write(client, self.journals[ref])
                made += [names.ref(names.JOURNAL, ref)] if ref in first else []
        except QuotaError:
            for ref in made:
                client.delete(ref)
            raise
