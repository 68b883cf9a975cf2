"""What a task is going to do. Pure: it holds what was read, and decides from that."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..._kube.objects import Json, Ref, dig
from ..._pods.references import is_config
from ..options import Options
from ..workloads import copies
from ..workloads.fingerprint import uses
from . import apply_order, refusals
from .release_plan import ReleasePlan
from .steps import Step
from .workload_plan import DaemonSetPlan, Decision, ReplicatedPlan, WorkloadPlan


@dataclass
class Plan:
    options: Options
    timestamp: str
    steps: list[Step] = field(default_factory=list)
    daemonsets: list[DaemonSetPlan] = field(default_factory=list)
    replicated: list[ReplicatedPlan] = field(default_factory=list)
    hooks: list[Step] = field(default_factory=list)  # those that this run runs, in their order
    release: ReleasePlan | None = None
    canary_nodes: frozenset[str] = frozenset()
    _decisions: dict[WorkloadPlan[Any], Decision] = field(default_factory=dict, init=False, repr=False)

    @property
    def workloads(self) -> list[WorkloadPlan[Any]]:
        return [*self.replicated, *self.daemonsets]

    def decision(self, workload: WorkloadPlan[Any]) -> Decision:
        """Made once, as it digests all the workload's config."""
        if workload not in self._decisions:
            self._decisions[workload] = workload.decide(self.options, self.timestamp)
        return self._decisions[workload]

    def after(self, workload: WorkloadPlan[Any]) -> Json:
        if isinstance(workload, DaemonSetPlan) and workload.stays_paused:
            return workload.live or {}
        return self.decision(workload).applied_to(workload.predicted)

    @property
    def pending(self) -> bool:
        """Whether it goes on with a rollout that has not ended."""
        return any(each.pending for each in self.workloads) or bool(self.release and self.release.pending)

    @property
    def stays_paused(self) -> bool:
        return any(each.stays_paused for each in self.daemonsets)

    @property
    def steps_before_a_pause(self) -> list[Step]:
        return [step for step in self.steps if not (step.is_deferred or apply_order.is_late(step.ref))]

    @property
    def steps_to_journal(self) -> list[Step]:
        """At the start. A copy that the present pods name is not for a rollback to remove."""
        in_use = {copy for each in self.workloads for copy in copies.named_by(each.live).values()}
        return [step for step in self.steps if not (step.is_deferred or step.ref in in_use)]

    @property
    def changes_objects(self) -> bool:
        changes_steps = any(step.changes for step in (self.steps_before_a_pause if self.stays_paused else self.steps))
        return changes_steps or any(each.is_written(self.after(each)) for each in self.workloads)

    @property
    def writes(self) -> bool:
        release = self.release
        if release and self.stays_paused:
            return self.changes_objects or not release.is_paused_here
        return self.changes_objects or bool(release and (release.is_revision or release.pruning.removable))

    @cached_property
    def recreates(self) -> bool:
        """Only when pods would roll or an object would change, so that a second run changes nothing."""
        if self.options.strategy != "recreate" or not any(each.live for each in self.daemonsets):
            return False
        return any(step.changes for step in self.steps if not apply_order.holds_data(step.ref)) or any(
            self.decision(each).reasons or refusals.selector_changed(each.predicted, each.live)
            for each in self.daemonsets
        )

    def declared_config(self, steps: list[Step]) -> dict[Ref, Json]:
        """The data that the task gives to config which its pods consume. An empty value is for a controller to fill."""
        consumed = {ref for each in self.workloads for ref in each.inputs}
        return {
            step.ref: {
                field: {key: dig(step.after, field, key) for key in keys}
                for field in ("data", "binaryData")
                if (keys := [key for key, value in (step.desired.get(field) or {}).items() if value])
            }
            for step in steps
            if is_config(step.ref) and (step.ref in consumed or step.is_deferred)
        }

    def config_for(self, daemonset: DaemonSetPlan, config: list[Ref]) -> list[Ref]:
        """The ConfigMaps and Secrets for its journal: those that it consumes, and those that none does.

        A journal holds nothing from another namespace, whose Secrets its readers may not see.
        """
        others = {ref for each in self.daemonsets for ref in _consumed(each)} - _consumed(daemonset)
        return [
            ref for ref in config if is_config(ref) and ref.namespace == daemonset.ref.namespace and ref not in others
        ]


def _consumed(daemonset: DaemonSetPlan) -> set[Ref]:
    named = {*daemonset.inputs, *(use.ref for use in (uses(daemonset.previous) if daemonset.previous else ()))}
    return named | set(map(copies.original_of, named))
