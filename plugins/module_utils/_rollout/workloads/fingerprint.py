"""What a workload's pods consume, and whether it changed since they started. Pure functions.

The annotation holds {"version": 1, "key": <id>, "inputs": {<input>: <digest>}}, and "rolledAt" once the
template has that annotation. Changing how a name or a digest is made would restart every pod, so that needs a new
version which still checks this one.
"""

from __future__ import annotations

import hashlib
import hmac
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..._annotations import RELOAD
from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref, annotation, dig
from ..._pods.references import Use, config_named_by, is_config, is_secret
from . import pod_template

VERSION = 1
ABSENT = "absent"
PENDING = "pending"  # a Secret that the cluster has yet to fill in
UNKNOWN = "unknown"  # no digest equals it

Objects = Mapping[Ref, Json | None]


def uses(workload: Json) -> list[Use]:
    return config_named_by(pod_template.pod_spec(workload), workload["metadata"].get("namespace"))


def digest(obj: Json | None, key: bytes | None = None) -> str:
    """Covers the data or the spec, and neither metadata, status nor the order of keys."""
    if obj is None:
        return ABSENT
    ignored = ("apiVersion", "kind", "metadata", "status", *(("immutable", "type") if is_config(Ref.of(obj)) else ()))
    payload = {name: value for name, value in obj.items() if name not in ignored and value not in (None, {})}
    text = json.dumps(payload, sort_keys=True, separators=(",", ":")).encode()
    return (hmac.new(key, text, "sha256") if key else hashlib.sha256(text)).hexdigest()[:32]


def reloads_in_place(config: Json | None) -> bool:
    """Whether pods take up its new data by themselves."""
    return annotation(config, RELOAD) == "in-place" and is_config(Ref.of(config or {}))


def key_id(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()[:8]


@dataclass(frozen=True)
class Fingerprint:
    """The inputs that the pods of the current revision started with."""

    inputs: Mapping[Ref, str] = field(default_factory=dict)
    key: bytes | None = None  # for Secrets, so that a reader of the DaemonSet cannot test guesses
    rolled_at: str | None = None  # the template's annotation, which ties this record to the pods that it describes

    @classmethod
    def read(cls, workload: Json | None, key: bytes | None) -> Fingerprint:
        """Leaves out the Secrets that were recorded with another key."""
        recorded, record = _parse(workload)
        has_key = key is not None and record.get("key") == key_id(key)
        inputs = {ref: value for ref, value in recorded.items() if has_key or not is_secret(ref)}
        if workload and record.get("rolledAt") not in (None, pod_template.rolled_at(workload)):
            # As after `kubectl rollout undo`: pods from before the change of config count as current again.
            return cls({ref: UNKNOWN if is_config(ref) else value for ref, value in inputs.items()}, key)
        return cls(inputs, key, record.get("rolledAt"))

    @property
    def text(self) -> str | None:
        if not self.inputs:
            return None
        record: Json = {"version": VERSION, "inputs": {_name(ref): value for ref, value in self.inputs.items()}}
        if self.key and any(map(is_secret, self.inputs)):
            record["key"] = key_id(self.key)
        if self.rolled_at:
            record["rolledAt"] = self.rolled_at
        return json.dumps(record, sort_keys=True, separators=(",", ":"))

    def digest(self, ref: Ref, obj: Json | None) -> str:
        return digest(obj, self.key if is_secret(ref) else None)

    @property
    def pending(self) -> list[Ref]:
        return [ref for ref, value in self.inputs.items() if value == PENDING]

    def knows(self, ref: Ref) -> bool:
        return self.inputs.get(ref, PENDING) != PENDING

    def changed(self, now: Objects, before: Objects | None = None) -> list[Ref]:
        """An input with no record counts only if it differs from `before`, the state before this rollout."""

        def baseline(ref: Ref) -> str | None:
            if self.knows(ref):
                return self.inputs[ref]
            return self.digest(ref, before[ref]) if before and ref in before else None

        differing = (ref for ref, obj in now.items() if baseline(ref) not in (None, self.digest(ref, obj)))
        return [ref for ref in differing if not reloads_in_place(now[ref])]

    def at_start(self, now: Objects, *, rolling: bool, rolled_at: str | None = None) -> Fingerprint:
        """Unless all pods start anew, records of triggers that this run omits stay good."""
        inputs = {} if rolling else dict(self.inputs)
        for ref, obj in now.items():
            awaited = is_secret(ref) and not dig(obj, "data") and (rolling or self.inputs.get(ref) == PENDING)
            inputs[ref] = PENDING if awaited else self.digest(ref, obj)
        return Fingerprint(inputs, self.key, rolled_at or self.rolled_at)

    def once_ready(self, now: Objects) -> Fingerprint:
        return self.updated({ref: obj for ref, obj in now.items() if self.inputs.get(ref) == PENDING})

    def updated(self, now: Objects) -> Fingerprint:
        return replace(self, inputs={**self.inputs, **{ref: self.digest(ref, obj) for ref, obj in now.items()}})


def recorded_inputs(workload: Json | None) -> list[Ref]:
    return list(_parse(workload)[0])


def _parse(workload: Json | None) -> tuple[dict[Ref, str], Json]:
    try:
        record = json.loads(annotation(workload, pod_template.FINGERPRINT) or "")
        if record["version"] == VERSION:
            return {_ref(name): value for name, value in record["inputs"].items()}, record
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}, {}  # missing or mangled: the next rollout takes a new baseline
    raise UpkeepError(
        f"{Ref.of(workload or {})} has a fingerprint of version {record['version']}, "
        "from a newer release of upkeep.cluster. Upgrade the collection."
    )


def _name(ref: Ref) -> str:
    return f"{ref.api_version}/{ref.kind}/{ref.namespace or ''}/{ref.name}"


def _ref(text: str) -> Ref:
    api_version, kind, namespace, name = text.rsplit("/", 3)
    return Ref(api_version, kind, name, namespace or None)
