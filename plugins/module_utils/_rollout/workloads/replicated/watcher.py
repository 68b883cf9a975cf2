"""Waits for Deployments, StatefulSets and Jobs, side by side."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from ...._kube.lists import Source
from ...._kube.objects import Json, Ref
from ...._pods.pod import Event
from ...context import REMINDER_SECONDS, Context
from ...output.result import Outcome
from ..common import logs
from ..common.errors import RolloutError
from ..fingerprint import Objects, uses
from ..outside_edits import outside_edit
from . import container_output
from .feeds import Feeds
from .progress import Progress
from .snapshot import Snapshot
from .trouble import Trouble

_AUTOSCALERS = ("TriggeredScaleUp", "Nominated")  # the events of the Cluster Autoscaler and of Karpenter


@dataclass
class Awaited:
    written: Json
    progress: Progress
    deleted: set[str] = field(default_factory=set)  # pods, by UID
    ended: Json | None = None  # a Job, once it has finished
    inputs: Objects = field(default_factory=dict)
    key: bytes | None = None
    troubled: frozenset[tuple[str, int]] = frozenset()  # the pods for which `inputs` were read


class ReplicatedWatcher(Feeds):
    """In a rollback, one workload's failure does not end the wait for another."""

    def __init__(self, context: Context, *, is_rollback: bool = False) -> None:
        super().__init__(context)
        self._is_rollback = is_rollback
        self._awaited: dict[Ref, Awaited] = {}
        self._last_progress = ("", context.now())

    def expect(self, written: Json, progress: Progress) -> Awaited:
        self._awaited[Ref.of(written)] = Awaited(written, progress)
        return self._awaited[Ref.of(written)]

    def forget(self, ref: Ref) -> None:
        self._awaited.pop(ref, None)

    def look(self) -> None:
        """Without waiting."""
        if self._awaited:
            self.take(self.changes(0))
            self._step_all(self._awaited)

    def wait(self, ref: Ref) -> None:
        self.take(self.changes(0))
        for each in self._awaited.values():
            if not each.progress.has_begun:
                each.progress.begin(self.snapshot(each.written), self.clock.now)
        progress = self._awaited[ref].progress
        while True:
            self._step_all([ref] if self._is_rollback else self._awaited)
            if progress.is_done:
                return
            self._report(ref)
            self.take(self.changes(progress.due_at - self.clock.now) if self.current else self.changes())

    def _step_all(self, judged: Iterable[Ref]) -> None:
        self._context.guard()
        if self.current:
            going = [each for each in self._awaited.values() if not each.progress.trouble]
            if any(each.progress.due_at <= self.clock.now for each in going):  # that rests on the lack of news
                self.take(self.refresh())
            for each in going:
                self._step(each)
        for ref in judged:
            if trouble := self._awaited[ref].progress.trouble:
                raise self._failure(self._awaited[ref], trouble)

    def _step(self, each: Awaited) -> None:
        snapshot, progress, now = self.snapshot(each.written), each.progress, self.clock.now
        kind, namespace = snapshot.kind, each.written["metadata"]["namespace"]
        if kind.runs_to_end and (kind.failure(snapshot, staged=False) or not kind.unfinished(snapshot)):
            each.ended = snapshot.live
        if edit := outside_edit(each.written, None if self.is_gone(each.written) and not each.ended else snapshot.live):
            progress.trouble = Trouble(f"{edit} during the rollout")
            return
        subjects = [each.written["metadata"]["uid"], *(pod.uid for pod in snapshot.pods)]
        if earlier := self.old_events(subjects):
            for event in self._fit_to_show(each, replace(snapshot, events=earlier)).events:
                progress.troubles.recall(event)
        snapshot = self._fit_to_show(each, replace(snapshot, events=self.new_events(subjects)))
        for event in snapshot.events:
            progress.troubles.hear(event, now)
        pod = progress.step(snapshot, now)
        if pod and pod.uid not in each.deleted:
            each.deleted.add(pod.uid)
            self._context.changed |= self._context.client.delete(Ref("v1", "Pod", pod.name, namespace), uid=pod.uid)
        if progress.trouble and self._awaits_node(progress, namespace):
            progress.trouble = None

    def _fit_to_show(self, each: Awaited, snapshot: Snapshot) -> Snapshot:
        """Secrets are read anew whenever a pod may have said something new."""
        troubled = frozenset((pod.uid, pod.crashes) for pod in snapshot.pods if pod.secrets)
        if troubled - each.troubled or (snapshot.events and not each.inputs):
            reader = self._context.reader
            named = {*(use.ref for use in uses(each.written)), *(ref for pod in snapshot.pods for ref in pod.secrets)}
            each.inputs, each.key, each.troubled = reader.inputs(named), reader.key(Ref.of(each.written)), troubled
        return container_output.fit_to_show(replace(snapshot, inputs=each.inputs, key=each.key))

    def _awaits_node(self, progress: Progress, namespace: str) -> bool:
        pod, reader = progress.trouble.pod if progress.trouble else None, self._context.reader
        if not (pod and pod.symptom and pod.symptom.reason == "Unschedulable"):
            return False
        if pod.uid in progress.troubles.awaiting_nodes:
            return False
        source = Source("v1", "Event", namespace, field_selector=f"involvedObject.uid={pod.uid}", keep=Event.of)
        events: list[Event] = reader.if_allowed(lambda: reader.list(source)) or []
        if any(event.reason in _AUTOSCALERS for event in events):
            progress.troubles.awaiting_nodes.add(pod.uid)
        return pod.uid in progress.troubles.awaiting_nodes

    def _failure(self, each: Awaited, trouble: Trouble) -> RolloutError:
        """The log is read now, because a rollback deletes the pod."""
        ref, pod = Ref.of(each.written), trouble.pod
        outcome = self._context.outcomes.setdefault(ref, Outcome(ref, []))
        if pod and (pod.crash or not pod.symptom) and not outcome.log:
            shown = partial(container_output.shown, self._fit_to_show(each, self.snapshot(each.written)))
            outcome.log = logs.last_lines(self._context, each.written, pod, shown)
        look = f"kubectl -n {ref.namespace} describe {f'pod {pod.name}' if pod else f'{ref.kind.lower()} {ref.name}'}"
        return RolloutError(trouble.cause, look, ref)

    def _report(self, ref: Ref) -> None:
        each, now = self._awaited[ref], self._context.now()
        if now < self._last_progress[1] + 1:
            return
        snapshot = self.snapshot(each.written)
        pod = next((pod for pod in snapshot.current_pods if not (pod.ready or pod.finished)), None)
        waiting = f", waiting for {pod.name} ({pod.symptom.reason if pod.symptom else 'not Ready'})" if pod else ""
        line = f"{ref}: {snapshot.kind.unfinished(snapshot) or 'soaking'}{waiting}"
        if line != self._last_progress[0] or now >= self._last_progress[1] + REMINDER_SECONDS:
            self._last_progress = (line, now)
            self._context.progress(line)
