"""Keeps a task's journals in step with its writes."""

from __future__ import annotations

from ..._kube.objects import Json, Ref, dig
from ..context import Context
from ..journal import store
from ..journal.entry import Entry
from ..journal.store import Journal
from ..planning import refusals
from ..planning.plan import DaemonSetPlan, Plan
from ..workloads.fingerprint import is_config


class JournalWriter:
    """`entries` covers the whole task. Each DaemonSet's journal holds its share of them."""

    def __init__(self, context: Context, plan: Plan) -> None:
        self._context, self._plan = context, plan
        self.entries: dict[Ref, Entry] = {}
        self._journals: list[Journal] = []

    def open(self, *, recreating: bool) -> None:
        """Before the first change. What a killed or failed run began stays part of this rollout."""
        plan = self._plan
        for daemonset in plan.daemonsets:
            self._resume(daemonset)
        for step in plan.steps:
            if is_config(step.ref) and (step.changes or recreating):
                self._expect(step.ref, step.live, step.after, removed=recreating)
        for daemonset in plan.daemonsets:
            after = plan.after(daemonset)
            share = plan.config_for(daemonset, list(self.entries))
            if share or daemonset.pending or recreating or _is_rollout(daemonset, after):
                removed = recreating or refusals.selector_changed(after, daemonset.live)
                self._expect(daemonset.ref, daemonset.live, after, removed=removed)
                peers = [str(each.ref) for each in plan.daemonsets if each is not daemonset]
                entries = {ref: self.entries[ref] for ref in (*share, daemonset.ref)}
                self._journals.append(Journal(daemonset.ref, store.PENDING, plan.timestamp, peers, entries))
        for each in self._journals:
            store.write(self._context.client, each)

    def note(self, written: Json) -> None:
        """After a write: a server with no dry run may have stored something other than was foretold."""
        ref = Ref.of(written)
        if ref in self.entries and self.entries[ref].note(written):
            for each in self._journals:
                if ref in each.entries:
                    store.update(self._context.client, each)

    def close(self, state: str) -> None:
        for each in self._journals:
            each.state = state
            store.update(self._context.client, each)

    def _resume(self, daemonset: DaemonSetPlan) -> None:
        for ref, entry in daemonset.pending.entries.items() if daemonset.pending else ():
            live = self._context.reader.get(ref)
            self._context.reader.secrets.note([entry.before])
            # An install that failed and has since healed is a state worth going back to.
            healed = entry.before is None and dig(live, "status", "numberAvailable")
            if entry.is_ours(live) and not healed:
                self.entries.setdefault(ref, entry)

    def _expect(self, ref: Ref, live: Json | None, after: Json, *, removed: bool) -> None:
        entry = self.entries.setdefault(ref, Entry.starting_from(ref, live))
        entry.note(after)
        if removed:
            entry.note(None)


def _is_rollout(daemonset: DaemonSetPlan, after: Json) -> bool:
    """Taking a baseline is none, and must not push the last real one out of the journal."""
    live = daemonset.live
    return (
        live is None or daemonset.differs_from_live(daemonset.predicted) or after["spec"] != daemonset.predicted["spec"]
    )
