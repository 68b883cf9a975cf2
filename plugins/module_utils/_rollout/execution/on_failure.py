"""After a failed rollout: rolls back where it may, and says what state is left."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..._errors import UpkeepError
from ..._kube.objects import Ref, dig
from ..._text import first_few
from ..context import Context
from ..journal import store
from ..options import ALL, Amount, Pace
from ..output import messages
from ..planning import apply_order
from ..planning.plan import DaemonSetPlan, Plan
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.driver import RolloutError
from .journal_writer import JournalWriter
from .undo import Undo

_ROLLBACK_SOAK = 2


@dataclass
class Aftermath:
    _context: Context
    _plan: Plan
    _writer: JournalWriter
    _earlier_pods: Mapping[Ref, frozenset[str]]  # for each DaemonSet that was reached, the pods that may stay

    def of(self, error: UpkeepError, failed: DaemonSetPlan | None) -> UpkeepError:
        context = self._context
        headline = f"{failed.ref} failed to roll out: {error.message.rstrip('.')}." if failed else error.message
        if not self._plan.daemonsets:
            return error
        stopped = f"Stopped after {context.now() - context.started:.0f} s."
        rolled_back, aftermath = self._go_back()
        lines = [f"{stopped} {aftermath}", *self._still_held()]
        result = context.outcomes[failed.ref] if failed else None
        look = error.look if isinstance(error, RolloutError) and not rolled_back else None
        return UpkeepError(messages.failure_message(headline, lines, result, look), rolled_back=rolled_back)

    def _go_back(self) -> tuple[bool, str]:
        context, entries = self._context, self._writer.entries
        journaled = [each for each in self._plan.daemonsets if each.ref in entries]
        if not journaled:
            return False, "This task changed no template or config, so there was nothing to roll back."
        if not any(entries[each.ref].before for each in journaled):
            return False, "A first install is not rolled back: it is left for inspection."
        if not context.options.rollback:
            return (
                False,
                "Nothing was rolled back (rollback: false). Fix the cause and run again, or use `state: rolled_back`.",
            )
        context.progress("rolling back")
        reached = [each for each in journaled if each.ref in self._earlier_pods or each.pending]
        try:
            undo = Undo(context, entries)
            undo.run({each.ref: self._rollback_pace(each) for each in reached}, self._earlier_pods)
            if not undo.obstacles:
                self._writer.close(store.UNDONE)
        except UpkeepError as error:
            return False, f"The rollback failed too: {error.message.rstrip('.')}. The next run finishes or undoes it."
        if undo.obstacles:
            return False, f"Could not roll back, and stopped replacing pods: {'; '.join(undo.obstacles)}."
        context.kept = [step.ref for step in self._plan.steps if apply_order.is_precious(step.ref)]
        return True, f"Rolled back {first_few([str(ref) for ref, entry in entries.items() if entry.before])}."

    def _rollback_pace(self, daemonset: DaemonSetPlan) -> Pace:
        """No canary for a version that has already run. Pods that were broken before may be so again."""
        pace, status = self._context.options.pace, dig(daemonset.previous, "status") or {}
        tolerated = pace.max_failed_nodes.rounded_down(status.get("desiredNumberScheduled", 0))
        tolerated += 0 if daemonset.pending else status.get("numberUnavailable", 0)
        soak = min(pace.soak, _ROLLBACK_SOAK)
        return replace(pace, batches=(ALL,), topology_key=None, soak=soak, max_failed_nodes=Amount(tolerated))

    def _still_held(self) -> list[str]:
        try:
            held = [each.ref for each in self._plan.daemonsets if ds.is_held(self._context.client.get(each.ref))]
        except UpkeepError:
            return [
                "The API server gave no answer, so a DaemonSet may be left OnDelete. The next good run restores it."
            ]
        return [
            f"{ref} stays OnDelete, so that the failure cannot spread. The next good run restores its update strategy."
            for ref in held
        ]
