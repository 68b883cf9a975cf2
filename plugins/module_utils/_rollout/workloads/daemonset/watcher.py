"""Watches one DaemonSet with its pods, nodes and events, and lets the pacer act on them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from ...._errors import UpkeepError
from ...._kube.client import concurrently
from ...._kube.objects import Json, Ref, dig
from ...._kube.watch import Change, Source, Watch
from ...context import REMINDER_SECONDS, Context
from ...journal.entry import signature
from ...output import messages
from ...reader import NO_NODES, NODES, pods_of
from ..diagnosis import PATIENCE_SECONDS
from ..pod import Event, Node, Pod
from . import spec as ds
from .node_states import Goal, NodeStates
from .pacing import Pacer

_LONGEST_WAIT_SECONDS = 1.0  # between looks at the task's guards
_LARGE_FLEET = 50


class RetargetedError(UpkeepError):
    """An OpenShift image trigger made a new revision."""


class _Status(NamedTuple):
    uid: str
    generation: int
    observed: int
    desired: int

    @classmethod
    def of(cls, daemonset: Json) -> _Status:
        metadata, status = daemonset["metadata"], daemonset.get("status") or {}
        desired = status.get("desiredNumberScheduled", 0)
        return cls(metadata["uid"], metadata["generation"], status.get("observedGeneration", 0), desired)


class RolloutWatcher(Watch):
    """Open it before the DaemonSet is written, so that it knows the pods and the dead nodes of before."""

    def __init__(self, context: Context, target: Json, see_pod: Callable[[Json], Pod] = Pod.of) -> None:
        super().__init__(context.client)
        self._context, self._ref = context, Ref.of(target)
        nodes = context.reader.if_allowed(lambda: self.follow(NODES), NO_NODES)
        self.nodes: dict[str, Node] | None = None if nodes is None else {node.name: node for node in nodes}
        self.pods: dict[str, Pod] = {pod.uid: pod for pod in self.follow(pods_of(target)._replace(keep=see_pod))}
        self.earlier = frozenset(self.pods)
        warnings = Source("v1", "Event", self._ref.namespace, field_selector="type=Warning", keep=Event.of)
        blind = "This user may not read events, so a refused pod or a failed mount shows only as a time-out."
        self._old_events: list[Event] = context.reader.if_allowed(lambda: self.follow(warnings), blind) or []
        self._events: list[tuple[Event, float]] = []
        self._statuses = {each.uid: each for each in self.follow(Source.of(self._ref)._replace(keep=_Status.of))}
        self._spoken = ("", float("-inf"))
        self.daemonset = target

    def states(self, goal: Goal, desired: int) -> NodeStates:
        nodes = None if self.nodes is None else self.nodes.values()
        states = NodeStates(goal, nodes, self.pods.values(), desired, self._context.now(), self.earlier)
        for event in self._old_events:
            if event.subject in self.pods:
                states.histories[event.subject].last_warning = f"{event.reason}: {event.message}"
        for event, heard_at in self._events:
            states.hear(event, heard_at)
        return states

    def settle(self, daemonset: Json, goal: Goal) -> NodeStates:
        """Waits until the controller has seen what we wrote: only then are its revision and its count good."""
        context, uid = self._context, daemonset["metadata"]["uid"]
        self.daemonset, started = daemonset, context.now()
        self._spoken = ("", started)
        while (status := self._statuses.get(uid)) is None or status.observed < daemonset["metadata"]["generation"]:
            refused = [(each, at) for each, at in self._events if each.subject == uid and each.reason == "FailedCreate"]
            if refused and context.now() > refused[0][1] + PATIENCE_SECONDS:  # an old controller then writes no status
                raise UpkeepError(f"its pods are refused (FailedCreate: {refused[-1][0].message})")
            if context.now() > started + context.options.pace.wait_timeout:
                raise UpkeepError(
                    f"its controller has not looked at it in {context.options.pace.wait_timeout:g} s (wait_timeout). "
                    "Is kube-controller-manager running?"
                )
            if context.now() > self._spoken[1] + REMINDER_SECONDS:
                self._speak(f"{self._ref.namespace}/{self._ref.name}: waiting for the DaemonSet controller", "")
            self._take(self.changes(_LONGEST_WAIT_SECONDS), None)
        self._check_unchanged()
        observed = {**self.daemonset, "status": {"observedGeneration": self.daemonset["metadata"]["generation"]}}
        revision = context.reader.revision(observed)
        if not revision:
            raise UpkeepError("its controller has recorded no revision, so current pods cannot be told from old ones")
        return self.states(replace(goal, uid=uid, revision=revision), status.desired)

    def drive(self, pacer: Pacer) -> None:
        """Returns when the pacer is done or has failed."""
        context = self._context
        self._spoken = ("", float("-inf"))
        while True:
            before = context.now()
            if self.current:
                self._delete(pacer.step(before))
                self._report(pacer)
                if pacer.done or pacer.failed:
                    return
            wait = min(_LONGEST_WAIT_SECONDS, pacer.wake_at - context.now()) if self.current else _LONGEST_WAIT_SECONDS
            was_current = self.current
            self._take(self.changes(wait), pacer.states)
            if not was_current:  # time without news from the server is not time without progress
                pacer.states.progress_at = min(context.now(), pacer.states.progress_at + context.now() - before)
                self._report(pacer)
            self._check_unchanged()

    def _delete(self, pods: list[Pod]) -> None:
        if pods:
            self._context.changed = True
            client, namespace = self._context.client, self._ref.namespace
            concurrently(lambda pod: client.delete(Ref("v1", "Pod", pod.name, namespace), uid=pod.uid), pods)

    def _take(self, changes: list[Change], states: NodeStates | None) -> None:
        self._context.guard()
        now = self._context.now()
        for kind, value, gone in changes:
            if kind == "Pod":
                _keep(self.pods, value.uid, value, gone)
                if states:
                    states.see_pod(value, gone, now)
            elif kind == "Node" and self.nodes is not None:
                _keep(self.nodes, value.name, value, gone)
                if states:
                    states.see_node(value, gone, now)
            elif kind == ds.KIND:
                _keep(self._statuses, value.uid, value, gone)
                if states and value.uid == states.goal.uid:
                    states.desired = value.desired
            elif not gone:
                if states:
                    states.hear(value, now)
                else:
                    self._events.append((value, now))

    def _check_unchanged(self) -> None:
        ours = self.daemonset
        status = self._statuses.get(ours["metadata"]["uid"])
        if status and status.generation <= ours["metadata"]["generation"]:
            return
        live = self._context.client.get(self._ref)
        if live is None or live["metadata"]["uid"] != ours["metadata"]["uid"]:
            raise UpkeepError("someone else deleted it during the rollout")
        strategies = {dig(each, "spec", "updateStrategy", "type") for each in (live, ours)}
        if signature(live) != signature(ours) or ds.rolled_at(live) != ds.rolled_at(ours) or len(strategies) > 1:
            raise UpkeepError("someone else changed it during the rollout")
        self.daemonset = live
        if ds.images(live) != ds.images(ours):
            raise RetargetedError("its image trigger keeps changing the image")

    def _report(self, pacer: Pacer) -> None:
        now, finished = self._context.now(), pacer.done or pacer.failed
        interval = 1.0 if pacer.states.size <= _LARGE_FLEET else 5.0
        if now < self._spoken[1] + interval and not finished:
            return
        line, seconds = messages.progress_line(self._ref, pacer, now)
        if not pacer.failed and (line != self._spoken[0] or now >= self._spoken[1] + REMINDER_SECONDS):
            self._speak(line, seconds)

    def _speak(self, line: str, seconds: str) -> None:
        self._spoken = (line, self._context.now())
        self._context.progress(line + seconds)


def _keep(known: dict[str, Any], key: str, value: object, gone: bool) -> None:
    if gone:
        known.pop(key, None)
    else:
        known[key] = value
