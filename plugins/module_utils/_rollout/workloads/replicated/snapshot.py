"""One Deployment, StatefulSet or Job as one read found it. Pure."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ...._kube.objects import Json, Ref, controller_of, dig, merge_patch, resource_version
from ...._pods.pod import Event, Pod
from ...._pods.references import is_config
from .. import pod_template
from ..consumed import ConsumedConfig
from ..fingerprint import Objects, digest

if TYPE_CHECKING:
    from .kind import Replicated


class ReplicaSet(NamedTuple):
    uid: str
    owner: str | None
    template: str  # its digest

    @classmethod
    def of(cls, obj: Json) -> ReplicaSet:
        return cls(obj["metadata"]["uid"], dig(controller_of(obj), "uid"), template_digest(obj))


def template_digest(obj: Json) -> str:
    template = merge_patch(pod_template.template(obj), {"metadata": {"labels": {"pod-template-hash": None}}})
    return digest({**obj, "kind": "Template", "spec": pod_template.comparable(template)})


@dataclass(frozen=True)
class Snapshot(ConsumedConfig):
    kind: Replicated
    live: Json | None
    pods: Sequence[Pod] = ()  # its own
    replica_sets: Sequence[ReplicaSet] = ()
    inputs: Objects = field(default_factory=dict)
    key: bytes | None = None
    events: Sequence[Event] = ()

    @classmethod
    def of(cls, kind: Replicated, live: Json, pods: Iterable[Pod], replica_sets: Iterable[ReplicaSet]) -> Snapshot:
        """Picks out what it owns."""
        uid = live["metadata"]["uid"]
        owned = [each for each in replica_sets if each.owner == uid]
        owners = {uid, *(each.uid for each in owned)}
        return cls(kind, live, [pod for pod in pods if pod.owner in owners], owned)

    def as_if(self, changed: Json) -> Snapshot:
        """Just after a new template has been written."""
        live = {**changed, "status": {}}
        return replace(self, live=live, replica_sets=())

    @property
    def is_healthy(self) -> bool:
        has_crashed = not self.kind.runs_to_end and any(pod.crashes for pod in self.current_pods)
        return not (self.kind.unfinished(self) or self.edited or has_crashed)

    @property
    def spec(self) -> Json:
        return dig(self.live, "spec") or {}

    @property
    def status(self) -> Json:
        return dig(self.live, "status") or {}

    @cached_property
    def running(self) -> list[Pod]:
        return [pod for pod in self.pods if pod.grace is None and not pod.finished]

    @cached_property
    def stopping(self) -> list[Pod]:
        return [pod for pod in self.pods if pod.grace is not None and not pod.finished]

    @cached_property
    def current_pods(self) -> list[Pod]:
        return self.kind.current_pods(self) if self.live else []

    @cached_property
    def old_pods(self) -> list[Pod]:
        current = {pod.uid for pod in self.current_pods}
        return [pod for pod in self.running if pod.uid not in current]

    def started_with(self, pod: Pod, ref: Ref) -> bool:
        """By the API server's clock, and by the order of writes, as dropping a key leaves no time behind."""
        config = self.inputs[ref]
        written = max((each.get("time", "") for each in dig(config, "metadata", "managedFields") or ()), default="")
        if not (config and written and is_config(ref)):
            return False
        return pod.created > written and pod.resource_version > resource_version(config)
