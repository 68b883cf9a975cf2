"""What a task is going to do. Pure: it holds what was read, and decides from that."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from ..._kube.apply import differs
from ..._kube.objects import Json, Ref
from ..journal.store import Journal
from ..options import Options
from ..workloads.daemonset import spec as ds
from ..workloads.fingerprint import Fingerprint, Objects, is_config, uses
from .steps import Step


class Decision(NamedTuple):
    reasons: list[str]
    fingerprint: Fingerprint
    rolled_at: str | None  # a new mark for the template, if only that makes the pods stale

    def applied_to(self, daemonset: Json) -> Json:
        return ds.marked(daemonset, self.fingerprint.text, self.rolled_at)


@dataclass
class DaemonSetPlan:
    desired: Json | None  # None for a DaemonSet that the task only names
    live: Json | None
    previous: Json | None  # the live one, or the one that a killed run had removed
    predicted: Json  # with the user's strategy, and the old marks
    recorded: Fingerprint
    inputs: Objects  # as they will be
    inputs_before: Objects  # of those that this rollout changes
    pending: Journal | None = None
    key_is_new: bool = False

    @property
    def ref(self) -> Ref:
        return Ref.of(self.predicted)

    def decide(self, options: Options, timestamp: str, inputs: Objects | None = None) -> Decision:
        inputs = self.inputs if inputs is None else inputs
        if self.previous is None:
            return Decision(["first install"], self.recorded.at_start(inputs, rolling=True), None)
        causes = [f"{ref} changed" for ref in self.recorded.changed(inputs, self.inputs_before)]
        if options.state == "restarted" and not options.nodes:
            causes.append("a restart was requested")
        reasons = ds.template_changes(self.previous, self.predicted) + causes
        return Decision(reasons, self.recorded.at_start(inputs, rolling=bool(reasons)), timestamp if causes else None)

    def differs_from_live(self, after: Json) -> bool:
        return differs(self.live and ds.released(self.live), after)

    def unverified(self) -> list[Ref]:
        """Inputs of which nobody knows whether the running pods have them."""
        return [ref for ref in self.inputs if ref not in self.recorded.inputs]


@dataclass
class Plan:
    options: Options
    timestamp: str
    steps: list[Step] = field(default_factory=list)
    daemonsets: list[DaemonSetPlan] = field(default_factory=list)

    def decision(self, daemonset: DaemonSetPlan) -> Decision:
        return daemonset.decide(self.options, self.timestamp)

    def after(self, daemonset: DaemonSetPlan) -> Json:
        return self.decision(daemonset).applied_to(daemonset.predicted)

    @property
    def writes(self) -> bool:
        return any(step.changes for step in self.steps) or any(
            each.differs_from_live(self.after(each)) or ds.is_held(each.live) for each in self.daemonsets
        )

    @property
    def rolls(self) -> bool:
        return any(self.decision(each).reasons for each in self.daemonsets)

    def config_for(self, daemonset: DaemonSetPlan, config: list[Ref]) -> list[Ref]:
        """The ConfigMaps and Secrets for its journal: those that it consumes, and those that none does.

        A journal holds nothing from another namespace, whose Secrets its readers may not see.
        """
        others = {ref for each in self.daemonsets for ref in _consumed(each)} - _consumed(daemonset)
        return [
            ref for ref in config if is_config(ref) and ref.namespace == daemonset.ref.namespace and ref not in others
        ]


def _consumed(daemonset: DaemonSetPlan) -> set[Ref]:
    return {*daemonset.inputs, *(use.ref for use in (uses(daemonset.previous) if daemonset.previous else ()))}
