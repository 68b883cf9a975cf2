"""Which pods and workloads still name a ConfigMap or a Secret."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import partial
from typing import NamedTuple

from ..._kube.lists import Source
from ..._kube.objects import Json, Ref, controller_of, dig
from ..._pods.references import config_named_by, pull_secrets
from ..context import Context

_KINDS = {
    "DaemonSet": ("apps/v1",),
    "Deployment": ("apps/v1",),
    "StatefulSet": ("apps/v1",),
    "CronJob": ("batch/v1", "batch/v1beta1"),
    "DeploymentConfig": ("apps.openshift.io/v1",),
    "Job": ("batch/v1",),
    "ReplicaSet": ("apps/v1",),
    "ReplicationController": ("v1",),
    "Pod": ("v1",),
}


def named_by(obj: Json) -> list[Ref]:
    """The config that a pod, or any kind with a pod template, names."""
    ref = Ref.of(obj)
    holder = obj["data"] if ref.kind == "ControllerRevision" else dig(obj, "spec", "jobTemplate") or obj
    spec = obj["spec"] if ref.kind == "Pod" else dig(holder, "spec", "template", "spec") or {}
    return [*(use.ref for use in config_named_by(spec, ref.namespace)), *pull_secrets(spec, ref.namespace)]


def starts_pods(ref: Ref) -> bool:
    return ref.api_version in _KINDS.get(ref.kind, ())


class Consumer(NamedTuple):
    ref: Ref
    uid: str
    owner: str | None
    config: frozenset[Ref]
    remembered: frozenset[Ref] = frozenset()  # what an old revision names

    @classmethod
    def of(cls, obj: Json) -> Consumer:
        ref, owner = Ref.of(obj), dig(controller_of(obj), "uid")
        # A Deployment keeps one of these for each old template. Those in use have pods.
        is_history = owner and ref.kind in ("ReplicaSet", "ReplicationController", "ControllerRevision")
        is_leaving = "deletionTimestamp" in obj["metadata"]
        config = frozenset(() if is_leaving else named_by(obj))
        return cls(ref, obj["metadata"]["uid"], owner, *((frozenset(), config) if is_history else (config,)))


class Consumers(NamedTuple):
    of: dict[Ref, list[Ref]]
    unread: list[str]  # the kinds that this user may not list


def find_consumers(
    context: Context, config: Collection[Ref], *, leaving: Collection[str], with_revisions: bool = False
) -> Consumers:
    """`leaving` has the UIDs of objects that do not count. Nor does what they own."""
    found, unread = list[Consumer](), list[str]()
    for namespace in {ref.namespace for ref in config}:
        for kind, versions in (_KINDS | {"ControllerRevision": ("apps/v1",)} if with_revisions else _KINDS).items():
            if version := next((each for each in versions if context.client.serves(each, kind)), None):
                source = Source(version, kind, namespace, keep=Consumer.of)
                listed: list[Consumer] | None = context.reader.if_allowed(partial(context.reader.list, source))
                found += listed or ()
                unread += [kind] if listed is None else []
    if with_revisions:  # those of a deleted workload are about to go
        existing = {each.uid for each in found}
        found += [each._replace(config=each.remembered) for each in found if each.owner in existing]
    return Consumers(consumers_of(config, found, leaving), unread)


def consumers_of(config: Collection[Ref], found: Iterable[Consumer], leaving: Collection[str]) -> dict[Ref, list[Ref]]:
    """`found` has owners before what they own."""
    gone, named = set(leaving), dict[Ref, list[Ref]]()
    for consumer in found:
        if consumer.uid in gone or (consumer.owner and consumer.owner in gone):
            gone.add(consumer.uid)
            continue
        for ref in consumer.config.intersection(config):
            named.setdefault(ref, []).append(consumer.ref)
    return named
