"""The few fields of nodes, pods and events that a rollout needs. Thousands of them stay small."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from .._kube.objects import RESTARTED_AT, Json, Ref, annotation, controller_of, dig, resource_version
from .._kube.status import condition, holds, node_of
from .references import config_named_by

HASH_LABEL = "controller-revision-hash"
GENERATION_LABEL = "pod-template-generation"
STALE_CONFIG = "upkeep.cluster/stale-config"  # on a pod that started with config which was then rolled back
_STARTING = ("ContainerCreating", "PodInitializing")


class Taint(NamedTuple):
    key: str
    value: str
    effect: str


class Node(NamedTuple):
    name: str
    ready: bool = True
    labels: Mapping[str, str] = {}
    taints: tuple[Taint, ...] = ()

    @classmethod
    def of(cls, node: Json) -> Node:
        taints = dig(node, "spec", "taints") or ()
        return cls(
            node["metadata"]["name"],
            holds(node, "Ready"),
            node["metadata"].get("labels") or {},
            tuple(Taint(taint["key"], taint.get("value", ""), taint["effect"]) for taint in taints),
        )


class Symptom(NamedTuple):
    """Why a pod does not run, in the cluster's words."""

    reason: str
    message: str = ""
    container: str = ""
    image: str = ""


class Crash(NamedTuple):
    container: str
    times: int
    ending: str
    message: str = ""  # the container's own words, which `ending` includes


class Pod(NamedTuple):
    uid: str
    name: str
    node: str
    revision: str
    ready: bool = True
    ready_at: str = ""  # by the node's clock, so it only tells one spell of readiness from another
    grace: float | None = None  # set while it terminates
    crash: Crash | None = None
    symptom: Symptom | None = None
    cut_off: bool = False  # the control plane, not the kubelet, marked it unready
    owner: str | None = None
    generation: str | None = None
    resource_version: int = 0
    restarts: int = 0  # of all its containers
    stale_config: bool = False
    finalizers: tuple[str, ...] = ()
    secrets: tuple[Ref, ...] = ()  # those that it names, if it has trouble that a message may quote
    created: str = ""  # by the API server's clock
    finished: str = ""  # its phase, if it has ended for good
    restarted_at: str | None = None  # its template's mark of a `kubectl rollout restart`

    @classmethod
    def of(cls, pod: Json) -> Pod:
        metadata, status = pod["metadata"], pod.get("status") or {}
        labels, ready = metadata.get("labels") or {}, condition(pod, "Ready")
        is_ready = ready.get("status") == "True"
        inits, mains = status.get("initContainerStatuses") or [], status.get("containerStatuses") or []
        crashes = [_crash(each, is_init=True) for each in inits] + [_crash(each, is_init=False) for each in mains]
        return cls(
            uid=metadata["uid"],
            name=metadata["name"],
            node=node_of(pod),
            revision=labels.get(HASH_LABEL, ""),
            ready=is_ready,
            ready_at=(is_ready and ready.get("lastTransitionTime")) or "",
            grace=metadata.get("deletionGracePeriodSeconds", 0) if "deletionTimestamp" in metadata else None,
            crash=max(filter(None, crashes), key=lambda crash: crash.times, default=None),
            symptom=None if is_ready else _symptom(pod, inits + mains),
            cut_off=not is_ready and holds(pod, "ContainersReady") and not pod["spec"].get("readinessGates"),
            owner=dig(controller_of(pod), "uid"),
            generation=labels.get(GENERATION_LABEL),
            resource_version=resource_version(pod),
            restarts=sum(each.get("restartCount", 0) for each in inits + mains),
            stale_config=annotation(pod, STALE_CONFIG) is not None,
            finalizers=tuple(metadata.get("finalizers") or ()),
            secrets=_secrets(pod) if any(crashes) or (inits + mains and not is_ready) else (),
            created=metadata.get("creationTimestamp") or "",
            finished=status["phase"] if status.get("phase") in ("Succeeded", "Failed") else "",
            restarted_at=annotation(pod, RESTARTED_AT),
        )

    @property
    def crashes(self) -> int:
        return self.crash.times if self.crash else 0


class Event(NamedTuple):
    """A warning about a pod or its workload."""

    subject: str
    reason: str
    message: str
    times: int = 1

    @classmethod
    def of(cls, event: Json) -> Event:
        times = dig(event, "series", "count") or event.get("count") or 1
        return cls(event["involvedObject"].get("uid", ""), event.get("reason", ""), event.get("message", ""), times)


def _secrets(pod: Json) -> tuple[Ref, ...]:
    return tuple(
        use.ref for use in config_named_by(pod["spec"], pod["metadata"].get("namespace")) if use.ref.kind == "Secret"
    )


def _crash(status: Json, *, is_init: bool) -> Crash | None:
    ended = dig(status, "state", "terminated")
    if ended and is_init and ended.get("exitCode") == 0:
        ended = None
    last = ended or dig(status, "lastState", "terminated")
    is_down = bool(ended or (last and dig(status, "state", "waiting")))
    count = status.get("restartCount", 0) + is_down
    if not count:
        return None
    message = (dig(last, "message") or "").replace("\n", " ").strip()
    details = [f"exit {last.get('exitCode')}", last.get("reason"), message] if last else []
    return Crash(status["name"], count, ", ".join(each for each in details if each and each != "Error"), message)


def _symptom(pod: Json, statuses: list[Json]) -> Symptom | None:
    status, scheduled = pod.get("status") or {}, condition(pod, "PodScheduled")
    if status.get("phase") == "Failed" and status.get("reason"):
        return Symptom("Failed", f"{status['reason']}: {status.get('message', '')}")
    if scheduled.get("reason") == "Unschedulable" and not status.get("nominatedNodeName"):
        return Symptom("Unschedulable", scheduled.get("message", ""))
    waits = [
        Symptom(waiting.get("reason", "Waiting"), waiting.get("message", ""), each["name"], each.get("image", ""))
        for each in statuses
        if (waiting := dig(each, "state", "waiting"))
    ]
    return min(waits, key=lambda wait: wait.reason in _STARTING, default=None)
