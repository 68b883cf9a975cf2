"""What a task says of one DaemonSet of a plan, without writing."""

from __future__ import annotations

from dataclasses import replace

from ...._kube.objects import Json
from ...._pods.references import is_config
from ...._text import first_few
from ...output import messages
from ...planning.workload_plan import DaemonSetPlan
from ...verdict import rows
from ...verdict.daemonset import node_states
from ...verdict.goal import DaemonSetGoal
from .. import pod_template
from ..common.preview import WorkloadPreview
from ..fingerprint import uses
from . import spec as ds
from .driver import goal_for
from .node_states import NodeState


class Preview(WorkloadPreview[DaemonSetPlan]):
    @property
    def goal(self) -> DaemonSetGoal:
        return DaemonSetGoal(goal_for(self._context, self.workload.predicted))

    def announce(self) -> None:
        super().announce()
        if self.workload.live and self._context.options.pace.in_batches:
            self._warn_of_leaks(self.workload.live)

    def foretell(self) -> None:
        context, each = self._context, self.workload
        result, after = context.outcomes[self.ref], self._plan.after(each)
        outdated = frozenset(pod.uid for pod in each.exposed(each.snapshot))
        goal = replace(goal_for(context, after), unproved=each.unproved, outdated=outdated)
        states = node_states(each.snapshot, goal, template=pod_template.template(after))
        stale = states.count(NodeState.OLD, NodeState.BROKEN)
        result.rows = rows.rows(states, foretold=bool(not each.live or result.reasons or stale or states.owed))
        for row in result.having("unchanged") if self._plan.recreates else ():
            row["outcome"] = "updated"
        context.changed |= bool(stale)
        if result.rows or states.sees_nodes or each.live:
            self.warn_of_outcome()

    def warn_of_outcome(self) -> None:
        result = self._context.outcomes[self.ref]
        result.reasons = result.reasons or messages.unprompted_reasons(result.rows)
        for warning in messages.warnings(result, drain_only=ds.is_drain_only(self.workload.predicted)):
            self._context.warn(warning)

    def _warn_of_leaks(self, live: Json) -> None:
        each, in_use = self.workload, {use.ref for use in uses(live)}
        changed = each.recorded.changed(each.inputs, each.inputs_before)
        if in_place := [ref for ref in changed if is_config(ref) and ref in in_use]:
            self._context.warn(
                f"{first_few(in_place)} changed in place, so old pods of {self.ref} can see the new data before their "
                "batch. Only a new name keeps config within a canary."
            )
        old, new = pod_template.pod_spec(live), pod_template.pod_spec(each.predicted)
        if any(old.get(field) != new.get(field) for field in ds.PLACEMENT_FIELDS):
            self._context.warn(
                f"The node selector, affinity or tolerations of {self.ref} changed. Nodes that stop matching lose "
                "their pods all at once, and nodes that start matching get new ones, whatever the batches."
            )
