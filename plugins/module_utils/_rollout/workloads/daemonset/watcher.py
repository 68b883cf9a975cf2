"""Watches one DaemonSet with its pods, nodes and events, and lets the pacer act on them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from ...._errors import UpkeepError
from ...._kube.client import concurrently
from ...._kube.lists import Source
from ...._kube.objects import Json, Ref
from ...._kube.watch import Change, Watch
from ...._pods.diagnosis import PATIENCE_SECONDS
from ...._pods.pod import Event, Node, Pod
from ...context import REMINDER_SECONDS, Context
from ...output import messages
from ...reader import NO_NODES, NODES, pods_of, warnings_in
from .. import pod_template
from ..outside_edits import outside_edit, strategy_writer
from . import spec as ds
from .container_output import ContainerOutput
from .node_progress import Goal
from .node_states import NodeStates
from .pacing import Pacer
from .snapshot import Snapshot

_QUIET_SECONDS = 2.0  # then the server is asked: a dead connection is quiet too
_DELETES_AT_A_TIME = 32
_LARGE_FLEET = 50
_LINGER_SECONDS = 0.05  # in a large fleet, a step for each event would take more CPU than the events


class RetargetedError(UpkeepError):
    """An OpenShift image trigger made a new revision."""


class _Status(NamedTuple):
    uid: str
    generation: int
    observed: int
    desired: int
    available: int

    @classmethod
    def of(cls, daemonset: Json) -> _Status:
        metadata, status = daemonset["metadata"], daemonset.get("status") or {}
        desired = status.get("desiredNumberScheduled", 0)
        return cls(
            metadata["uid"],
            metadata["generation"],
            status.get("observedGeneration", 0),
            desired,
            ds.available(daemonset),
        )


class RolloutWatcher(Watch):
    """Open it before the DaemonSet is written, so that it knows the pods and the dead nodes of before.

    All the time that it hands on is watched time.
    """

    def __init__(
        self, context: Context, target: Json, see_pod: Callable[[Json], Pod] = Pod.of, *, needs_hold: bool = True
    ) -> None:
        super().__init__(context.client)
        self._context, self._ref, self._needs_hold = context, Ref.of(target), needs_hold
        recent, source = context.reader.recent, pods_of(target)._replace(keep=see_pod)
        if context.changed:  # the plan's lists lack what this task has written since
            recent.forget()
        nodes = context.reader.if_allowed(lambda: self.follow(NODES, recent.take(NODES)), NO_NODES)
        self.nodes: dict[str, Node] | None = None if nodes is None else {node.name: node for node in nodes}
        self._output = ContainerOutput(context.client, context.reader, self._ref)
        pods = map(self._output.pod, self.follow(source, recent.take(source)))
        self.pods: dict[str, Pod] = {pod.uid: pod for pod in pods}
        self.earlier = frozenset(self.pods)
        warnings = warnings_in(self._ref.namespace)
        blind = "This user may not read events, so a refused pod or a failed mount shows only as a time-out."
        events: list[Event] = context.reader.if_allowed(lambda: self.follow(warnings), blind) or []
        self._old_events = [self._output.event(each, self.pods.get(each.subject)) for each in events]
        self._events: list[tuple[Event, float]] = []
        self._statuses = {each.uid: each for each in self.follow(Source.of(self._ref)._replace(keep=_Status.of))}
        ready = sum(pod.ready for pod in self.pods.values() if pod.grace is None)
        self._all_available = sum(each.available for each in self._statuses.values()) >= ready
        self._last_progress = ("", float("-inf"))
        self._heard_at = self.clock.now
        self.daemonset = target

    def states(self, goal: Goal, desired: int) -> NodeStates:
        nodes = None if self.nodes is None else self.nodes.values()
        goal = replace(goal, earlier_are_available=self._all_available)
        states = NodeStates(goal, nodes, self.pods.values(), desired, self.clock.now, self.earlier)
        for event in self._old_events:
            if event.subject in self.pods:
                states.histories[event.subject].last_warning = f"{event.reason}: {event.message}"
        for event, heard_at in self._events:
            states.hear(event, heard_at)
        return states

    def settle(self, daemonset: Json, goal: Goal) -> NodeStates:
        """Waits until the controller has seen what we wrote: only then are its revision and its count good."""
        context, uid = self._context, daemonset["metadata"]["uid"]
        self.daemonset, started = daemonset, self.clock.now
        self._last_progress = ("", context.now())
        while (status := self._statuses.get(uid)) is None or status.observed < daemonset["metadata"]["generation"]:
            refused = [(each, at) for each, at in self._events if each.subject == uid and each.reason == "FailedCreate"]
            if refused and self.clock.now > refused[0][1] + PATIENCE_SECONDS:  # an old controller then writes no status
                raise UpkeepError(f"its pods are refused (FailedCreate: {refused[-1][0].message})")
            if self.clock.now > started + context.options.pace.wait_timeout:
                raise UpkeepError(
                    f"its controller has not looked at it in {context.options.pace.wait_timeout:g} s (wait_timeout). "
                    "Is kube-controller-manager running?"
                )
            if context.now() > self._last_progress[1] + REMINDER_SECONDS:
                self._print_progress(
                    f"{self._ref.namespace}/{self._ref.name}: waiting for the DaemonSet controller", ""
                )
            self._take(self.changes(), None)
            self._check_unchanged()
        self._check_unchanged()
        observed = {**self.daemonset, "status": {"observedGeneration": self.daemonset["metadata"]["generation"]}}
        snapshot = Snapshot(observed, context.reader.revisions(observed))
        if not snapshot.revision:
            raise UpkeepError("its controller has recorded no revision, so current pods cannot be told from old ones")
        return self.states(replace(goal, uid=uid, revision=snapshot.revision, hashes=snapshot.hashes), status.desired)

    def amend(self, wanted: Json) -> None:
        """For a change of the hold. The answer may show that someone else has written too."""
        live = self._context.client.amend(self.daemonset, wanted)
        is_as_asked = not ds.is_overtaken(self.daemonset, live) and ds.is_held(live) == ds.is_held(wanted)
        self.daemonset = live if is_as_asked else wanted
        self._compare(live)

    def drive(self, pacer: Pacer) -> None:
        """Returns when the pacer is done, has failed or has a request."""
        self._last_progress = ("", float("-inf"))
        linger = _LINGER_SECONDS if pacer.states.size > _LARGE_FLEET else 0
        while True:
            is_current = self.current
            if is_current and pacer.is_due(self.clock.now):
                self.catch_up(pacer.states)
            if is_current:
                self._delete(pacer.step(self.clock.now))
            self._report(pacer)
            if pacer.done or pacer.failed or pacer.request:
                return
            changes = self.changes(pacer.wake_at - self.clock.now, linger) if self.current else self.changes()
            self._take(changes, pacer.states)
            self._check_unchanged()

    def catch_up(self, states: NodeStates) -> None:
        self._take(self.refresh(), states)
        self._check_unchanged()

    def _delete(self, pods: list[Pod]) -> None:
        client, namespace = self._context.client, self._ref.namespace
        for start in range(0, len(pods), _DELETES_AT_A_TIME):
            self._context.changed = True
            some = pods[start : start + _DELETES_AT_A_TIME]
            concurrently(lambda pod: client.delete(Ref("v1", "Pod", pod.name, namespace), uid=pod.uid), some)
            self.clock.tick(watching=self.current)

    def _take(self, changes: list[Change], states: NodeStates | None) -> None:
        self._context.guard()
        self._context.meanwhile()
        now = self.clock.now
        self._heard_at = now if changes else self._heard_at
        for kind, value, gone in changes:
            if kind == "Pod":
                value = self._output.pod(value)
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
                value = self._output.event(value, self.pods.get(value.subject))
                if states:
                    states.hear(value, now)
                else:
                    self._events.append((value, now))

    def _check_unchanged(self) -> None:
        ours = self.daemonset["metadata"]
        status = self._statuses.get(ours["uid"])
        if not status or status.generation > ours["generation"] or self.clock.now > self._heard_at + _QUIET_SECONDS:
            self._heard_at = self.clock.now
            self._compare(self._context.client.get(self._ref))

    def _compare(self, live: Json | None) -> None:
        ours = self.daemonset
        edit = outside_edit(ours, live)
        if live and ds.is_held(ours) and ds.rolls_itself(live):
            rival = self._context.watched[self._ref].lost_hold_to = strategy_writer(live)
            if self._needs_hold and not edit:
                raise UpkeepError(
                    f"{rival} put its update strategy back to RollingUpdate, so its pods can no longer be replaced "
                    "step by step. Have that tool leave spec.updateStrategy.type alone"
                )
        if edit or live is None:
            raise UpkeepError(f"{edit} during the rollout")
        self.daemonset = live
        if pod_template.images(live) != pod_template.images(ours):
            raise RetargetedError("its image trigger keeps changing the image")

    def _report(self, pacer: Pacer) -> None:
        now, finished = self._context.now(), pacer.done or pacer.failed
        interval = 1.0 if pacer.states.size <= _LARGE_FLEET else 5.0
        if now < self._last_progress[1] + interval and not finished:
            return
        line, seconds = messages.progress_line(self._ref, pacer, self.clock.now)
        if not (pacer.failed or pacer.request) and (
            line != self._last_progress[0] or now >= self._last_progress[1] + REMINDER_SECONDS
        ):
            self._print_progress(line, seconds)

    def _print_progress(self, line: str, seconds: str) -> None:
        self._last_progress = (line, self._context.now())
        self._context.progress(line + seconds)


def _keep(known: dict[str, Any], key: str, value: object, gone: bool) -> None:
    if gone:
        known.pop(key, None)
    else:
        known[key] = value
