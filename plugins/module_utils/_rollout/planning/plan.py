"""What a task is going to do. Pure: it holds what was read, and decides from that."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..._kube.apply import differs
from ..._kube.objects import Json, Ref, dig, resource_version
from ..journal.state import Journal
from ..options import Options
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.snapshot import Snapshot
from ..workloads.fingerprint import Fingerprint, Objects, uses
from ..workloads.pod import Pod
from ..workloads.references import is_config
from . import apply_order, refusals
from .steps import Step


class Decision(NamedTuple):
    reasons: list[str]
    fingerprint: Fingerprint
    rolled_at: str | None  # a new mark for the template, if only that makes the pods stale

    def applied_to(self, daemonset: Json) -> Json:
        return ds.marked(daemonset, self.fingerprint.text, self.rolled_at)


@dataclass(eq=False)
class DaemonSetPlan:
    desired: Json | None  # None for a DaemonSet that the task only names
    snapshot: Snapshot  # with the inputs as they are now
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

    @property
    def live(self) -> Json | None:
        return self.snapshot.live

    @property
    def unproved(self) -> frozenset[str]:
        """The pods that an unfinished run made."""
        if not (self.pending or ds.was_held(self.live)):
            return frozenset()
        older = (self.pending and self.pending.pods) or {}
        return frozenset(pod.uid for pod in self.snapshot.current_pods if pod.uid not in older)

    @property
    def reverted_edit(self) -> int | None:
        """If the task only puts edited config back: the resource version of the first edit."""
        if self.recorded.changed(self.inputs, self.inputs_before):
            return None
        reverted = (self.snapshot.inputs[ref] for ref in self.snapshot.edited if ref in self.inputs and is_config(ref))
        return min((resource_version(obj) for obj in reverted if obj), default=None)

    def exposed(self, snapshot: Snapshot) -> list[Pod]:
        """The pods that may have started with that edit."""
        edited_at = self.reverted_edit
        return [pod for pod in snapshot.current_pods if edited_at is not None and pod.resource_version > edited_at]

    def decide(self, options: Options, timestamp: str, inputs: Objects | None = None) -> Decision:
        inputs = self.inputs if inputs is None else inputs
        if self.previous is None:
            return Decision(["first install"], self.recorded.at_start(inputs, rolling=True), None)
        causes = [f"{ref} changed" for ref in self.recorded.changed(inputs, self.inputs_before)]
        if options.state == "restarted" and not options.nodes:
            causes.append("a restart was requested")
        reasons = ds.template_changes(self.previous, self.predicted) + causes
        rolled_at = timestamp if causes else None
        return Decision(reasons, self.recorded.at_start(inputs, rolling=bool(reasons), rolled_at=rolled_at), rolled_at)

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
            each.differs_from_live(self.after(each)) or ds.was_held(each.live) for each in self.daemonsets
        )

    @cached_property
    def recreates(self) -> bool:
        """Only when pods would roll or an object would change, so that a second run changes nothing."""
        if self.options.strategy != "recreate" or not any(each.live for each in self.daemonsets):
            return False
        return any(step.changes for step in self.steps if not apply_order.is_precious(step.ref)) or any(
            self.decision(each).reasons or refusals.selector_changed(each.predicted, each.live)
            for each in self.daemonsets
        )

    @property
    def declared_config(self) -> dict[Ref, Json]:
        """The data that the task gives to config which its pods consume. An empty value is for a controller to fill."""
        consumed = {ref for each in self.daemonsets for ref in each.inputs}
        return {
            step.ref: {
                field: {key: dig(step.after, field, key) for key in keys}
                for field in ("data", "binaryData")
                if (keys := [key for key, value in (step.desired.get(field) or {}).items() if value])
            }
            for step in self.steps
            if is_config(step.ref) and step.ref in consumed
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
    return {*daemonset.inputs, *(use.ref for use in (uses(daemonset.previous) if daemonset.previous else ()))}
