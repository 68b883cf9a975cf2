"""The immutable copies of `isolate_config`: their names, and templates that name them. Pure functions."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping

from ..._kube.objects import Json, Ref, annotation
from ..._pods.references import is_config, is_secret, renamed
from . import pod_template
from .fingerprint import digest, uses

LABEL = "upkeep.cluster/copy"  # its value is the format's version
OWNER = "upkeep.cluster/copy-for"  # the DaemonSet or the release whose lock covers it
VERSION = "1"
_SUFFIX = re.compile(r"-upkeep-[0-9a-f]{10}(?![\w.-])")
LONGEST_NAME = 253 - len("-upkeep-0123456789")


def copy_of(original: Json, owner: Ref, key: bytes | None) -> Json:
    """The same data gets the same name. That of a Secret's copy tells nothing to someone without the `key`."""
    ref = Ref.of(original)
    content = f"{owner} {original.get('type') or 'Opaque'} {digest(original, key if is_secret(ref) else None)}"
    metadata = {
        "name": f"{ref.name}-upkeep-{hashlib.sha256(content.encode()).hexdigest()[:10]}",
        "namespace": ref.namespace,
        "labels": {LABEL: VERSION},
        "annotations": {OWNER: str(owner)},
    }
    fields = {name: original[name] for name in ("data", "binaryData", "type") if original.get(name)}
    return {"apiVersion": "v1", "kind": ref.kind, "metadata": metadata, "immutable": True, **fields}


def owner_of(copy: Json) -> str | None:
    return annotation(copy, OWNER)


def original_of(ref: Ref) -> Ref:
    """Itself, unless it is a copy."""
    found = re.fullmatch(f"(.+){_SUFFIX.pattern}", ref.name) if is_config(ref) else None
    return ref._replace(name=found[1]) if found else ref


def is_copy(ref: Ref) -> bool:
    return original_of(ref) != ref


def named_by(workload: Json | None) -> dict[Ref, Ref]:
    """Each copy, by its original."""
    return {original_of(use.ref): use.ref for use in (uses(workload) if workload else ()) if is_copy(use.ref)}


def naming(workload: Json, others: Mapping[Ref, Ref]) -> Json:
    """The workload with each key's value in its place."""
    if not others:
        return workload
    spec = renamed(pod_template.pod_spec(workload), {(old.kind, old.name): new.name for old, new in others.items()})
    return pod_template.with_template(workload, {**pod_template.template(workload), "spec": spec})


def with_originals(workload: Json) -> Json:
    return naming(workload, {copy: original for original, copy in named_by(workload).items()})


def without_suffixes(text: str) -> str:
    return _SUFFIX.sub("", text)
