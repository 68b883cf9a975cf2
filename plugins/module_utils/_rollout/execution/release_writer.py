"""Keeps the one journal of a release in step with its writes, and records a success in its history."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..._kube.objects import Json, Ref
from ..context import Context
from ..journal import origin
from ..journal import store as journals
from ..journal.entry import Entry
from ..journal.state import Attempt, Journal, State
from ..planning import apply_order
from ..planning.plan import Plan
from ..planning.release import runs_to_end
from ..planning.release_plan import ReleasePlan
from ..planning.steps import Step
from ..planning.workload_plan import WorkloadPlan
from ..release import drift, store
from ..release.history import Recorded
from ..verdict.judge import Verdict
from ..workloads.consumed import ConsumedConfig
from ..workloads.fingerprint import Fingerprint
from ..workloads.replicated.job import expires
from .journal_writer import JournalWriter


class ReleaseWriter(JournalWriter):
    def __init__(self, context: Context, plan: Plan, release: ReleasePlan) -> None:
        super().__init__(context, plan)
        self._release = release
        self._written: dict[Ref, Json | None] = {step.ref: step.live for step in plan.steps}
        self._staying = list(release.attempt.staying) if release.attempt and release.pending else []
        self.started = release.pending.started if release.pending else plan.timestamp

    @property
    def is_install(self) -> bool:
        return self._release.is_install

    def open(self) -> None:
        """Every workload is in the journal, because any change may break one that has not changed."""
        plan, release = self._plan, self._release
        earlier = [each.pending for each in plan.workloads if each.pending and not each.pending.attempt]
        if plan.changes_objects or plan.hooks or release.pending or earlier:
            pods = self._carry_over(earlier)
            for step in [*plan.steps_to_journal, *(hook for hook in plan.hooks if not runs_to_end(hook.ref))]:
                self._enter_step(step)
            for workload in plan.workloads:
                self._enter_workload(workload)
            attempt = Attempt(
                release.history.number,
                release.is_revision,
                release.is_install,
                release.phase,
                release.returns_to,
                self._staying,
                release.digest if release.is_paused_here else None,
            )
            journal = Journal(release.ref, State.PENDING, self.started, [], self.entries, pods, attempt=attempt)
            self.journals[release.ref] = journal
        self._store(first=[] if release.journal else [release.ref])
        for each in earlier:
            journals.delete(self._context.client, each.owner)

    def pause(self) -> None:
        for journal in self.journals.values():
            if journal.attempt:
                journal.attempt.paused = self._release.digest
                journals.update(self._context.client, journal)

    def note(self, written: Json) -> None:
        self._written[Ref.of(written)] = written
        super().note(written)

    def note_step(self, written: Json) -> None:
        self.note(written)

    def finish(self, verdict: Verdict) -> None:
        """The history first: with a later revision on record, a journal counts as finished."""
        context, release, history = self._context, self._release, self._release.history
        jobs = {ref: text for ref, text in history.jobs.items() if ref in map(str, release.manifests)}
        for each in (each for each in self._plan.replicated if expires(each.predicted)):
            fingerprint = Fingerprint.read(self._written.get(each.ref, each.live), each.recorded.key)
            fingerprint = fingerprint.once_ready(verdict.read.workloads[each.ref].inputs)
            jobs[str(each.ref)] = replace(fingerprint, rolled_at=None).text or ""
        is_news = (jobs, release.dropped) != (history.jobs, history.dropped)
        history.jobs, history.dropped = jobs, release.dropped
        if release.is_revision:
            context.changed = True
            store.add_revision(
                context.client, history, self._recorded(verdict), self._plan.timestamp, release.returns_to
            )
        elif is_news:
            store.write_head(context.client, history)
        context.revision = history.number
        if self.journals or release.has_traces or (release.journal and release.is_revision):
            journals.delete(context.client, release.ref)

    def _shares(self, config: list[Ref]) -> Iterator[tuple[Journal, list[Ref]]]:
        return ((journal, config) for journal in self.journals.values())

    def _carry_over(self, earlier: list[Journal]) -> dict[str, int]:
        """From a run that did not succeed. Returns the pods of before."""
        release, pods = self._release, dict[str, int]()
        if release.pending and not release.is_continued:
            added = {ref: entry for ref, entry in release.pending.entries.items() if not entry.before}
            self.entries.update({ref: entry for ref, entry in added.items() if ref not in release.manifests})
        for journal in [*([release.pending] if release.pending and release.is_continued else []), *earlier]:
            superseded = [each.ref for each in self._plan.workloads if origin.is_superseded(journal, each.snapshot)]
            carried = {ref: entry for ref, entry in journal.entries.items() if ref not in superseded}
            self.entries.update({**carried, **self.entries})
            pods.update(journal.pods or {})
        for each in (each for each in self._plan.workloads if each.ref not in self.entries):
            pods.update(each.working_pods())
        return pods

    def _enter_step(self, step: Step) -> None:
        is_hook = step in self._plan.hooks
        if step.changes and apply_order.is_never_taken_back(step.ref):
            sentence = apply_order.why_it_stays(step.ref)
            self._staying += [] if sentence in self._staying else [sentence]
        elif step.changes or is_hook:
            entry = self.entries.setdefault(step.ref, Entry.starting_from(step.ref, step.live))
            self._expect(step.live, step.desired, step.after, removed=is_hook)
            entry.note_if_placeholder(step.desired)

    def _enter_workload(self, workload: WorkloadPlan[ConsumedConfig]) -> None:
        ref, after = workload.ref, self._plan.after(workload)
        # A finished Job is not taken away for a change of its labels.
        if ref not in self.entries and expires(workload.live) and not self._plan.decision(workload).reasons:
            return
        entry = self.entries.setdefault(ref, workload.starting_entry())
        if expires(workload.live):
            entry.note(workload.live)
        self._expect(workload.live, workload.desired, after, removed=workload.is_removed_first(after))
        entry.note_shared(workload.live, after)

    def _recorded(self, verdict: Verdict) -> list[Recorded]:
        """What was left untouched goes on counting as drift."""
        release, written = self._release, {**verdict.read.lives, **self._written}
        return [
            release.history.objects[ref]
            if ref in release.untouched and ref in release.history.objects
            else drift.recorded(manifest, written.get(ref))
            for ref, manifest in release.manifests.items()
        ]
