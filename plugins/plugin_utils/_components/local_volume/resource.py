"""A LocalVolume as the user declared it, checked."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.objects import Json
from ..base.names import is_dns_name, is_namespace_name

GROUP = "local.storage.openshift.io"
API_VERSION = f"{GROUP}/v1"
KIND = "LocalVolume"

# The name becomes part of a label value, which holds 63 characters.
LONGEST_NAME = 63 - len("local-volume-provisioner-")
SPEC_FIELDS = {
    "storageClassDevices": list,
    "nodeSelector": dict,
    "tolerations": list,
    "managementState": ("Managed", "Force", "Unmanaged", "Removed"),
    "logLevel": ("Normal", "Debug", "Trace", "TraceAll"),
}
CLASS_FIELDS = {"storageClassName": str, "devicePaths": list, "volumeMode": ("Filesystem", "Block"), "fsType": str}
TYPE_NAMES: dict[type, str] = {list: "a list", dict: "a mapping", str: "text"}


@dataclass(frozen=True)
class LocalVolume:
    name: str
    namespace: str
    body: Json

    @classmethod
    def of(cls, body: Json) -> LocalVolume:
        return cls(body["metadata"]["name"], body["metadata"]["namespace"], body)

    def __str__(self) -> str:
        return f"{KIND} {self.namespace}/{self.name}"

    @property
    def key(self) -> tuple[str, str]:
        return self.namespace, self.name

    @property
    def spec(self) -> Json:
        return self.body.get("spec") or {}

    @property
    def managed(self) -> bool:
        return self.spec.get("managementState") not in ("Unmanaged", "Removed")

    @property
    def classes(self) -> dict[str, Json]:
        return {entry["storageClassName"]: entry for entry in self.spec.get("storageClassDevices", [])}

    @property
    def devices(self) -> list[tuple[str, str]]:
        """Each device with its class, once."""
        pairs = ((_normal(path), name) for name, entry in self.classes.items() for path in entry["devicePaths"])
        return list(dict.fromkeys(pairs))


def read(bodies: list[Json], default_namespace: str, *, names_only: bool = False) -> list[LocalVolume]:
    """Checks every resource, and reports all their faults at once. Removal needs the names only."""
    volumes, faults = [], []
    for number, body in enumerate(bodies, 1):
        metadata = body.get("metadata") or {}
        name, namespace = metadata.get("name"), metadata.get("namespace") or default_namespace
        if found := list(_identity_faults(body, name, namespace)):
            faults += [f"entry {number}: {fault}" for fault in found]
            continue
        volume = LocalVolume.of(_declared(body, namespace))
        volumes.append(volume)
        if not names_only:
            faults += [f"{volume}: {fault}" for fault in _spec_faults(body.get("spec"))]
    faults += [f"{twice} is listed more than once" for twice in _repeated([str(volume) for volume in volumes])]
    if faults:
        raise UpkeepError(f"local_volume_resources is invalid: {'; '.join(faults)}.", problems=faults)
    return volumes


def _declared(body: Json, namespace: str) -> Json:
    """Without what a server adds, so that an exported resource is as good as a written one."""
    kept = {key: value for key, value in body["metadata"].items() if key in ("name", "labels", "annotations")}
    spec = body.get("spec")
    return {"apiVersion": API_VERSION, "kind": KIND, "metadata": kept | {"namespace": namespace}, "spec": spec}


def _identity_faults(body: Json, name: object, namespace: object) -> Iterator[str]:
    if (body.get("apiVersion"), body.get("kind")) != (API_VERSION, KIND):
        yield f"expected a {KIND} of {API_VERSION}, not a {body.get('kind')} of {body.get('apiVersion')}"
    if not is_dns_name(name, LONGEST_NAME):
        yield f"the name {name!r} must be at most {LONGEST_NAME} lower-case letters, digits, dashes and dots"
    if not is_namespace_name(namespace):
        yield f"{namespace!r} is no valid namespace"


def _spec_faults(spec: object) -> Iterator[str]:
    faults = list(_field_faults("spec", spec, SPEC_FIELDS, required=("storageClassDevices",)))
    if faults or not isinstance(spec, dict):
        yield from faults
        return
    selector = spec.get("nodeSelector")
    if selector and not _is_node_selector(selector):
        yield "spec.nodeSelector needs nodeSelectorTerms, as in a node affinity; it is not a map of labels"
    if not all(isinstance(toleration, dict) for toleration in spec.get("tolerations") or []):
        yield "each of spec.tolerations must be a mapping"
    entries = spec["storageClassDevices"]
    faults = [fault for i, entry in enumerate(entries) for fault in _class_faults(i, entry)]
    yield from faults or (
        f"class {name} is listed more than once; put its devices in one entry"
        for name in _repeated([entry["storageClassName"] for entry in entries])
    )


def _class_faults(index: int, entry: Any) -> Iterator[str]:
    where = f"spec.storageClassDevices[{index}]"
    if faults := list(_field_faults(where, entry, CLASS_FIELDS, required=("storageClassName", "devicePaths"))):
        yield from faults
        return
    if not is_dns_name(entry["storageClassName"]):
        yield f"{where}: {entry['storageClassName']!r} is no valid StorageClass name"
    for path in entry["devicePaths"]:
        if not (isinstance(path, str) and path == path.strip() and _normal(path).startswith("/dev/")):
            yield f"{where}: {path!r} is not a path under /dev"


def _field_faults(where: str, value: object, fields: dict[str, Any], required: tuple[str, ...]) -> Iterator[str]:
    if not isinstance(value, dict):
        yield f"{where} must be a mapping with {' and '.join(required)}"
        return
    yield from (f"{where}.{name} is missing or empty" for name in required if not value.get(name))
    for name, given in value.items():
        expected = fields.get(name)
        if expected is None:
            yield f"{where} has no field {name} (it has {', '.join(fields)})"
        elif given in (None, ""):
            continue
        elif isinstance(expected, tuple) and given not in expected:
            yield f"{where}.{name} must be one of {', '.join(expected)}, not {given!r}"
        elif isinstance(expected, type) and not isinstance(given, expected):
            yield f"{where}.{name} must be {TYPE_NAMES[expected]}"


def _is_node_selector(selector: Json) -> bool:
    terms = selector.get("nodeSelectorTerms")
    if len(selector) != 1 or not isinstance(terms, list) or not terms:
        return False
    return all(isinstance(term, dict) and all(map(_is_requirement_list, term.items())) for term in terms)


def _is_requirement_list(field: tuple[str, object]) -> bool:
    name, requirements = field
    return (
        name in ("matchExpressions", "matchFields")
        and isinstance(requirements, list)
        and all(isinstance(item, dict) and {"key", "operator"} <= item.keys() for item in requirements)
    )


def _normal(path: str) -> str:
    return re.sub("^//", "/", posixpath.normpath(path))


def _repeated(names: list[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
