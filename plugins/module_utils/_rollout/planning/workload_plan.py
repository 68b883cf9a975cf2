"""What a task is going to do to one workload. Pure: it holds what was read, and decides from that."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar

from ..._kube.apply import differs
from ..._kube.objects import Json, Ref, resource_version
from ..._pods.pod import Pod
from ..._pods.references import is_config
from ..journal import origin
from ..journal.entry import Entry
from ..journal.state import Journal
from ..options import Options
from ..workloads import copies, pod_template
from ..workloads.consumed import ConsumedConfig
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.pause import Pause
from ..workloads.daemonset.snapshot import Snapshot as DaemonSetSnapshot
from ..workloads.fingerprint import Fingerprint, Objects
from ..workloads.replicated.job import expires
from ..workloads.replicated.kind import Replicated
from ..workloads.replicated.snapshot import Snapshot as ReplicatedSnapshot
from . import refusals

Read = TypeVar("Read", bound=ConsumedConfig)


class Decision(NamedTuple):
    reasons: list[str]
    fingerprint: Fingerprint
    rolled_at: str | None  # a new mark for the template, if only that makes the pods stale

    def applied_to(self, workload: Json) -> Json:
        return pod_template.marked(workload, self.fingerprint.text, self.rolled_at)


@dataclass(eq=False)
class WorkloadPlan(Generic[Read]):
    desired: Json | None  # None for one that the task only names
    snapshot: Read  # with the inputs as they are now
    previous: Json | None  # the live one, or the one that a killed run had removed
    predicted: Json  # with the user's strategy, and the old marks
    recorded: Fingerprint
    inputs: Objects  # as they will be
    inputs_before: Objects  # of those that this rollout changes
    pending: Journal | None = None
    key_is_new: bool = False
    new_config: tuple[Ref, ...] = ()  # the originals of which its pods are to read new data from, or after, a copy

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

    def exposed(self, snapshot: ConsumedConfig) -> list[Pod]:
        """The pods that may have started with that edit."""
        edited_at = self.reverted_edit
        return [pod for pod in snapshot.current_pods if edited_at is not None and pod.resource_version > edited_at]

    def decide(self, options: Options, timestamp: str, inputs: Objects | None = None) -> Decision:
        inputs = self.inputs if inputs is None else inputs
        if self.previous is None:
            return Decision(["first install"], self.recorded.at_start(inputs, rolling=True), None)
        changed = [*self.new_config, *map(copies.original_of, self.recorded.changed(inputs, self.inputs_before))]
        causes = [f"{ref} changed" for ref in dict.fromkeys(changed)]
        if self._restarts(options):
            causes.append("a restart was requested")
        reasons = causes
        if changes := pod_template.template_changes(self.previous, self.predicted):
            # A copy's new name is a reason only if there is no other.
            with_originals = map(copies.with_originals, (self.previous, self.predicted))
            reasons = pod_template.template_changes(*with_originals) + causes or changes
        rolled_at = timestamp if causes else None
        return Decision(reasons, self.recorded.at_start(inputs, rolling=bool(reasons), rolled_at=rolled_at), rolled_at)

    def differs_from_live(self, after: Json) -> bool:
        return differs(self.live and ds.released(self.live), after)

    def unverified(self) -> list[Ref]:
        """Inputs of which nobody knows whether the running pods have them."""
        return [ref for ref in self.inputs if ref not in self.recorded.inputs]

    def is_written(self, after: Json) -> bool:
        return self.differs_from_live(after) or ds.was_held(self.live)

    def is_removed_first(self, after: Json) -> bool:
        raise NotImplementedError

    def keeps_old_pods(self, options: Options) -> bool:
        raise NotImplementedError

    def staying_pods(self, options: Options) -> list[Pod]:
        """Those that the task would leave, whatever their template."""
        raise NotImplementedError

    def starting_entry(self) -> Entry:
        """With the state to go back to."""
        raise NotImplementedError

    def working_pods(self) -> dict[str, int]:
        """The restarts of each pod that a rollback may leave running, by UID."""
        raise NotImplementedError

    def _restarts(self, options: Options) -> bool:
        return options.state == "restarted" and not options.nodes


@dataclass(eq=False)
class DaemonSetPlan(WorkloadPlan[DaemonSetSnapshot]):
    pause: Pause | None = None  # if the task is for the canary that is paused
    stays_paused: bool = False
    is_promoted: bool = False

    @property
    def unproved(self) -> frozenset[str]:
        return frozenset(pod.uid for pod in self.snapshot.canary) if self.pause else super().unproved

    @property
    def way_back(self) -> Json | None:
        """As far as can be told before the journal is opened."""
        entry = self.pending.entries.get(self.ref) if self.pending else None
        return entry.before if entry else origin.last_good(self.snapshot)

    def decide(self, options: Options, timestamp: str, inputs: Objects | None = None) -> Decision:
        if self.stays_paused:
            return Decision([], Fingerprint.read(self.live, self.recorded.key), None)
        decision = super().decide(options, timestamp, inputs)
        return (
            decision._replace(reasons=decision.reasons or ["its canary was promoted"]) if self.is_promoted else decision
        )

    def differs_from_live(self, after: Json) -> bool:
        return not self.stays_paused and super().differs_from_live(after)

    def is_written(self, after: Json) -> bool:
        return not self.stays_paused and super().is_written(after)

    def unverified(self) -> list[Ref]:
        return [] if self.pause else super().unverified()

    def is_removed_first(self, after: Json) -> bool:
        return refusals.selector_changed(after, self.live)

    def keeps_old_pods(self, options: Options) -> bool:
        waits_for_drains = ds.is_drain_only(self.predicted) and not options.drain
        return options.strategy == "stage" or options.nodes is not None or waits_for_drains

    def staying_pods(self, options: Options) -> list[Pod]:
        pods = self.snapshot.pods if self.keeps_old_pods(options) else ()
        return [pod for pod in pods if pod.node not in (options.nodes or ())]

    def starting_entry(self) -> Entry:
        return Entry.starting_from(self.ref, origin.last_good(self.snapshot))

    def working_pods(self) -> dict[str, int]:
        return origin.working_pods(self.snapshot)

    def _restarts(self, options: Options) -> bool:
        return super()._restarts(options) and not (self.pause and self.pause.is_restart)


@dataclass(eq=False)
class ReplicatedPlan(WorkloadPlan[ReplicatedSnapshot]):
    staged: bool = False
    keeps_replicas: bool = False  # someone else steers them

    @property
    def kind(self) -> Replicated:
        return self.snapshot.kind

    def decide(self, options: Options, timestamp: str, inputs: Objects | None = None) -> Decision:
        previous = self.previous and self.kind.at_rest(self.previous)
        at_rest = replace(self, previous=previous, predicted=self.kind.at_rest(self.predicted))
        decision = WorkloadPlan.decide(at_rest, options, timestamp, inputs)
        has_given_up = self.live and self.kind.has_given_up(self.live) and not decision.reasons
        return decision._replace(reasons=["its last run failed"]) if has_given_up else decision

    def is_replaced(self, live: Json, after: Json) -> bool:
        return self.kind.is_replaced(live, after) or self.kind.has_given_up(live)

    def spec_changes(self, after: Json) -> bool:
        return self.live is None or self.live["spec"] != after["spec"]

    def is_written(self, after: Json) -> bool:
        return self.differs_from_live(after) or bool(self.live and self.is_replaced(self.live, after))

    def is_removed_first(self, after: Json) -> bool:
        return self.kind.runs_to_end

    def keeps_old_pods(self, options: Options) -> bool:
        return bool(self.staying_pods(options))

    def staying_pods(self, options: Options) -> list[Pod]:
        changed = self.snapshot.as_if(self.predicted)
        leaving = {pod.uid for pod in self.kind.pods_to_replace(changed, staged=self.staged)}
        return [pod for pod in changed.old_pods if pod.uid not in leaving]

    def starting_entry(self) -> Entry:
        """A Job that its TTL is about to remove is never brought back."""
        snapshot, live = self.snapshot, self.live
        if live is None or expires(live):
            return Entry(self.ref, None)
        entry = Entry.starting_from(self.ref, origin.with_picked_up(snapshot))
        entry.down = max(self.kind.wanted(snapshot) - self.kind.available(snapshot), 0)
        return entry

    def working_pods(self) -> dict[str, int]:
        return {pod.uid: pod.restarts for pod in self.snapshot.running if pod.ready}

    def _restarts(self, options: Options) -> bool:
        return super()._restarts(options) and not self.kind.runs_to_end
