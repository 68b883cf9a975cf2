"""What a task says of one DaemonSet of a plan, without writing."""

from __future__ import annotations

from dataclasses import replace

from ...._errors import UpkeepError
from ...._kube.objects import Json
from ...._maintenance.pods import must_be_evicted, name_of
from ...._maintenance.reads import pods_on
from ...._pods.references import is_config
from ...._text import first_few
from ...options import ALL
from ...output import messages
from ...planning.workload_plan import DaemonSetPlan
from ...verdict import rows
from ...verdict.daemonset import DaemonSetVerdict, node_states
from ...verdict.goal import DaemonSetGoal
from .. import pod_template
from ..common.preview import WorkloadPreview
from ..fingerprint import uses
from . import pausing
from . import spec as ds
from .batches import BatchRules
from .driver import goal_for
from .node_progress import NodeState
from .node_states import NodeStates
from .pacing import Pacer


class Preview(WorkloadPreview[DaemonSetPlan]):
    @property
    def goal(self) -> DaemonSetGoal:
        return DaemonSetGoal(goal_for(self._context, self.workload.predicted), is_pause=self.workload.stays_paused)

    def announce(self) -> None:
        super().announce()
        if self.workload.live and self._context.options.pace.in_batches:
            self._warn_of_leaks(self.workload.live)

    def foretell(self) -> None:
        context, each = self._context, self.workload
        result, after = context.outcomes[self.ref], self._plan.after(each)
        if each.pause and (trouble := each.snapshot.first_canary_trouble):
            raise UpkeepError(f"{self.ref} would fail to roll out: {trouble}.")
        if each.stays_paused:
            DaemonSetVerdict(self.ref, each.snapshot, self.goal).fill(result)
            context.paused = True
            self.warn_of_outcome()
            return
        hashes = frozenset([each.pause.revision] if each.pause else ())
        outdated = frozenset(pod.uid for pod in each.exposed(each.snapshot))
        goal = replace(goal_for(context, after), unproved=each.unproved, outdated=outdated, hashes=hashes)
        states = node_states(each.snapshot, goal, template=pod_template.template(after))
        stale = states.count(NodeState.OLD, NodeState.BROKEN)
        result.rows = rows.rows(states, foretold=bool(not each.live or result.reasons or stale or states.owed))
        for row in result.having("unchanged") if self._plan.recreates else ():
            row["outcome"] = "updated"
        if context.options.pause_after and pausing.holds_back(each.way_back, after):
            self._foretell_pause(states)
        if context.options.drain and ds.is_drain_only(after) and each.live:
            self._foretell_evictions()
        context.changed |= bool(stale)
        if result.rows or states.sees_nodes or each.live:
            self.warn_of_outcome()

    def warn_of_outcome(self) -> None:
        result = self._context.outcomes[self.ref]
        result.reasons = result.reasons or messages.unprompted_reasons(result.rows)
        for warning in messages.warnings(result, drain_only=ds.is_drain_only(self.workload.predicted)):
            self._context.warn(warning)

    def _foretell_pause(self, states: NodeStates) -> None:
        context, pause = self._context, self.workload.pause
        rules = BatchRules(self._plan.canary_nodes, pause.batches if pause else 0, context.options.pause_after)
        pacer, result = Pacer(states, context.options.pace, ALL, rules), context.outcomes[self.ref]
        reached = max((rules.pause_after or 0) - pacer.number + 1, 1)
        if waiting := {node for batch in pacer.batches[reached:] for node in batch}:
            for row in (row for row in result.rows if row["node"] in waiting):
                row["outcome"] = "stale"
            canary = sorted(node for batch in pacer.batches[:reached] for node in batch)
            result.paused = {"since": self._plan.timestamp, "batches": pacer.number + reached - 1, "nodes": canary}
            context.paused = True

    def _foretell_evictions(self) -> None:
        """By where the pods are now."""
        for row in self._context.outcomes[self.ref].having("updated"):
            row["evicted"] = [
                name_of(pod) for pod in pods_on(self._context.client, row["node"]) if must_be_evicted(pod)
            ]

    def _warn_of_leaks(self, live: Json) -> None:
        each, in_use = self.workload, {use.ref for use in uses(live)}
        changed = each.recorded.changed(each.inputs, each.inputs_before)
        if in_place := [ref for ref in changed if is_config(ref) and ref in in_use]:
            self._context.warn(
                f"{first_few(in_place)} changed in place, so old pods of {self.ref} can see the new data before their "
                "batch. `isolate_config`, or a new name, keeps config within a canary."
            )
        old, new = pod_template.pod_spec(live), pod_template.pod_spec(each.predicted)
        if any(old.get(field) != new.get(field) for field in ds.PLACEMENT_FIELDS):
            self._context.warn(
                f"The node selector, affinity or tolerations of {self.ref} changed. Nodes that stop matching lose "
                "their pods all at once, and nodes that start matching get new ones, whatever the batches."
            )
