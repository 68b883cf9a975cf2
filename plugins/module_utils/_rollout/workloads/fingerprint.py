"""What a DaemonSet's pods consume, and whether it changed since they started. Pure functions.

The annotation holds {"version": 1, "key": <id>, "inputs": {<input>: <digest>}}. Changing how a name or a digest
is made would restart every pod, so that needs a new version which still checks this one.
"""

from __future__ import annotations

import hashlib
import hmac
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref, annotation, dig
from .daemonset import spec as ds

VERSION = 1
ABSENT = "absent"
PENDING = "pending"  # a Secret that the cluster has yet to fill in

_SECRET_REF_VOLUMES = ("cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos")

Objects = Mapping[Ref, Json | None]


class Use(NamedTuple):
    ref: Ref
    optional: bool


def uses(daemonset: Json) -> list[Use]:
    """Every ConfigMap and Secret that the pod template names. Pull secrets never reach a running pod."""
    namespace, optional = daemonset["metadata"]["namespace"], dict[Ref, bool]()
    for kind, source, name_field in _sources(ds.pod_spec(daemonset)):
        if name := dig(source, name_field):
            ref = Ref("v1", kind, name, namespace)
            optional[ref] = optional.get(ref, True) and bool(source.get("optional"))
    return [Use(*pair) for pair in optional.items()]


def _sources(spec: Json) -> Iterator[tuple[str, Any, str]]:
    for volume in spec.get("volumes") or ():
        yield "ConfigMap", volume.get("configMap"), "name"
        yield "Secret", volume.get("secret"), "secretName"
        yield "Secret", volume.get("azureFile"), "secretName"
        yield "Secret", dig(volume, "csi", "nodePublishSecretRef"), "name"
        yield from (("Secret", dig(volume, plugin, "secretRef"), "name") for plugin in _SECRET_REF_VOLUMES)
        for projected in dig(volume, "projected", "sources") or ():
            yield "ConfigMap", dig(projected, "configMap"), "name"
            yield "Secret", dig(projected, "secret"), "name"
    for container in ds.containers(spec):
        for variable in container.get("env") or ():
            yield "ConfigMap", dig(variable, "valueFrom", "configMapKeyRef"), "name"
            yield "Secret", dig(variable, "valueFrom", "secretKeyRef"), "name"
        for source in container.get("envFrom") or ():
            yield "ConfigMap", dig(source, "configMapRef"), "name"
            yield "Secret", dig(source, "secretRef"), "name"


def is_secret(ref: Ref) -> bool:
    return (ref.api_version, ref.kind) == ("v1", "Secret")


def is_config(ref: Ref) -> bool:
    return ref.api_version == "v1" and ref.kind in ("ConfigMap", "Secret")


def digest(obj: Json | None, key: bytes | None = None) -> str:
    """Covers the data or the spec, and neither metadata, status nor the order of keys."""
    if obj is None:
        return ABSENT
    ignored = ("apiVersion", "kind", "metadata", "status", *(("immutable", "type") if is_config(Ref.of(obj)) else ()))
    payload = {name: value for name, value in obj.items() if name not in ignored and value not in (None, {})}
    text = json.dumps(payload, sort_keys=True, separators=(",", ":")).encode()
    return (hmac.new(key, text, "sha256") if key else hashlib.sha256(text)).hexdigest()[:32]


def key_id(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()[:8]


@dataclass(frozen=True)
class Fingerprint:
    """The inputs that the pods of the current revision started with."""

    inputs: Mapping[Ref, str] = field(default_factory=dict)
    key: bytes | None = None  # for Secrets, so that a reader of the DaemonSet cannot test guesses

    @classmethod
    def read(cls, daemonset: Json | None, key: bytes | None) -> Fingerprint:
        """Leaves out the Secrets that were recorded with another key."""
        inputs, recorded_key = _parse(daemonset)
        has_key = key is not None and recorded_key == key_id(key)
        return cls({ref: value for ref, value in inputs.items() if has_key or not is_secret(ref)}, key)

    @property
    def text(self) -> str | None:
        if not self.inputs:
            return None
        record: Json = {"version": VERSION, "inputs": {_name(ref): value for ref, value in self.inputs.items()}}
        if self.key and any(map(is_secret, self.inputs)):
            record["key"] = key_id(self.key)
        return json.dumps(record, sort_keys=True, separators=(",", ":"))

    def digest(self, ref: Ref, obj: Json | None) -> str:
        return digest(obj, self.key if is_secret(ref) else None)

    def knows(self, ref: Ref) -> bool:
        return self.inputs.get(ref, PENDING) != PENDING

    def changed(self, now: Objects, before: Objects | None = None) -> list[Ref]:
        """An input with no record counts only if it differs from `before`, the state before this rollout."""

        def baseline(ref: Ref) -> str | None:
            if self.knows(ref):
                return self.inputs[ref]
            return self.digest(ref, before[ref]) if before and ref in before else None

        return [ref for ref, obj in now.items() if baseline(ref) not in (None, self.digest(ref, obj))]

    def at_start(self, now: Objects, *, rolling: bool) -> Fingerprint:
        """Unless all pods start anew, records of triggers that this run omits stay good."""
        inputs = {} if rolling else dict(self.inputs)
        for ref, obj in now.items():
            awaited = is_secret(ref) and not dig(obj, "data") and (rolling or self.inputs.get(ref) == PENDING)
            inputs[ref] = PENDING if awaited else self.digest(ref, obj)
        return Fingerprint(inputs, self.key)

    def once_ready(self, now: Objects) -> Fingerprint:
        filled = {ref: self.digest(ref, obj) for ref, obj in now.items() if self.inputs.get(ref) == PENDING}
        return Fingerprint({**self.inputs, **filled}, self.key)


def recorded_inputs(daemonset: Json | None) -> list[Ref]:
    return list(_parse(daemonset)[0])


def _parse(daemonset: Json | None) -> tuple[dict[Ref, str], str | None]:
    try:
        record = json.loads(annotation(daemonset, ds.FINGERPRINT) or "")
        if record["version"] == VERSION:
            return {_ref(name): value for name, value in record["inputs"].items()}, record.get("key")
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}, None  # missing or mangled: the next rollout takes a new baseline
    raise UpkeepError(
        f"{Ref.of(daemonset or {})} has a fingerprint of version {record['version']}, "
        "from a newer release of upkeep.cluster. Upgrade the collection."
    )


def _name(ref: Ref) -> str:
    return f"{ref.api_version}/{ref.kind}/{ref.namespace or ''}/{ref.name}"


def _ref(text: str) -> Ref:
    api_version, kind, namespace, name = text.rsplit("/", 3)
    return Ref(api_version, kind, name, namespace or None)
