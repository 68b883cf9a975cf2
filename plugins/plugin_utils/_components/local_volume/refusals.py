"""Reasons not to touch the cluster: each could lose data, or start a fight with the operator."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

from ....module_utils._kube.objects import Json, Ref, controller_of
from ....module_utils._pods.placement import node_selector_matches
from ....module_utils._pods.pod import Node
from ....module_utils._text import first_few
from .objects import LINKS, NO_PROVISIONER, daemonset_names, owner_of
from .resource import LocalVolume

OPERATOR = "local-storage-operator"
OPERATOR_FINALIZER = "storage.openshift.com/local-volume-protection"
NAMED = 3


@dataclass
class Cluster:
    """What is there now."""

    nodes: list[Node] = field(default_factory=list)
    resources: list[LocalVolume] = field(default_factory=list)
    storage_classes: list[Json] = field(default_factory=list)
    persistent_volumes: list[Json] = field(default_factory=list)
    # The ConfigMaps and DaemonSets under the names that we would use, and the operator's Deployment.
    workloads: list[Json] = field(default_factory=list)

    def resource(self, volume: LocalVolume) -> LocalVolume | None:
        return next((live for live in self.resources if live.key == volume.key), None)

    def diskmaker(self, volume: LocalVolume) -> Json | None:
        wanted = Ref("apps/v1", "DaemonSet", daemonset_names(volume)["diskmaker"], volume.namespace)
        return next((obj for obj in self.workloads if Ref.of(obj) == wanted), None)

    def storage_class(self, name: str) -> Json | None:
        return next((obj for obj in self.storage_classes if obj["metadata"]["name"] == name), None)

    def classes_made_for(self, volume: LocalVolume) -> list[str]:
        return [obj["metadata"]["name"] for obj in self.storage_classes if owner_of(obj) == volume.key]

    def volumes_in(self, class_name: str) -> list[Json]:
        return [pv for pv in self.persistent_volumes if pv["spec"].get("storageClassName") == class_name]

    def nodes_of(self, selector: Json | None) -> set[str]:
        return {node.name for node in self.nodes if not selector or node_selector_matches(selector, node)}


def to_install(volumes: list[LocalVolume], cluster: Cluster) -> list[str]:
    declared = {volume.key for volume in volumes}
    others = [live for live in cluster.resources if live.key not in declared]
    pairs = [*combinations(volumes, 2), *((volume, other) for volume in volumes for other in others)]
    found = to_remove(volumes, cluster)
    for first, second in pairs:
        found += _shared_classes(first, second)
        found += _shared_devices(first, second, cluster)
    for volume in volumes:
        found += _doubled_devices(volume)
        found += _foreign_classes(volume, cluster)
        found += list(_dropped_classes(volume, cluster)) or _moved_devices(volume, cluster)
    return found


def to_remove(volumes: list[LocalVolume], cluster: Cluster) -> list[str]:
    resources = [live.body for volume in volumes if (live := cluster.resource(volume))]
    classes = [obj for obj in cluster.storage_classes if owner_of(obj) in {volume.key for volume in volumes}]
    signs = [sign for obj in (*resources, *cluster.workloads, *classes) if (sign := _sign_of_operator(obj))]
    if not signs:
        return []
    return [
        f"An operator manages these local volumes ({first_few(signs, NAMED)}). Change the LocalVolume itself instead."
    ]


def names(persistent_volumes: list[Json]) -> str:
    return first_few((pv["metadata"]["name"] for pv in persistent_volumes), NAMED)


def _sign_of_operator(obj: Json) -> str | None:
    metadata = obj["metadata"]
    subject = f"{obj['kind']} {metadata['name']}"
    if obj["kind"] == "Deployment":
        return f"{subject} is in namespace {metadata['namespace']}"
    if OPERATOR_FINALIZER in metadata.get("finalizers", []):
        return f"{subject} has the operator's finalizer"
    owner = controller_of(obj)
    return f"{subject} is owned by {owner['kind']} {owner['name']}" if owner else None


def _doubled_devices(volume: LocalVolume) -> Iterator[str]:
    first_class: dict[str, str] = {}
    for path, name in volume.devices:
        if first_class.setdefault(path, name) != name:
            yield f"{volume} puts {path} in both class {first_class[path]} and class {name}. Keep it in one."


def _shared_devices(first: LocalVolume, second: LocalVolume, cluster: Cluster) -> Iterator[str]:
    theirs = dict(second.devices)
    shared = [(path, name) for path, name in first.devices if path in theirs]
    if not shared:
        return
    selectors = [volume.spec.get("nodeSelector") or None for volume in (first, second)]
    nodes = sorted(cluster.nodes_of(selectors[0]) & cluster.nodes_of(selectors[1]))
    # Selectors that cannot be told apart will meet on the first node that joins.
    if nodes or None in selectors or selectors[0] == selectors[1]:
        for path, name in shared:
            yield (
                f"{path} is in both class {name} of {first} and class {theirs[path]} of {second}, "
                f"on {first_few(nodes, NAMED) or 'the same nodes'}. Keep it in one."
            )


def _shared_classes(first: LocalVolume, second: LocalVolume) -> Iterator[str]:
    for name in sorted(first.classes.keys() & second.classes.keys()):
        yield f"Class {name} is in both {first} and {second}. Give each its own class."


def _foreign_classes(volume: LocalVolume, cluster: Cluster) -> Iterator[str]:
    for name in volume.classes:
        live = cluster.storage_class(name)
        if live and live["provisioner"] != NO_PROVISIONER:
            yield f"StorageClass {name} of {volume} belongs to provisioner {live['provisioner']}. Choose another name."


def _dropped_classes(volume: LocalVolume, cluster: Cluster) -> Iterator[str]:
    live = cluster.resource(volume)
    former = {*cluster.classes_made_for(volume), *(live.classes if live else ())}
    for name in sorted(former - volume.classes.keys()):
        if in_use := cluster.volumes_in(name):
            yield (
                f"{volume} renames or drops class {name}, which still has volumes ({names(in_use)}). "
                "Keep the class until they are gone."
            )


def _moved_devices(volume: LocalVolume, cluster: Cluster) -> Iterator[str]:
    """The link of the old class stays on the node, so the disk would be offered twice."""
    live = cluster.resource(volume)
    former = dict(live.devices) if live else {}
    nodes = cluster.nodes_of(volume.spec.get("nodeSelector"))
    for path, name in volume.devices:
        on_device = [
            pv
            for pv in cluster.persistent_volumes
            if _is_in_other_class(pv, path, name, former.get(path))
            and nodes & cluster.nodes_of(pv["spec"].get("nodeAffinity", {}).get("required"))
        ]
        if on_device:
            yield (
                f"{volume} puts {path} in class {name}, but it may still hold volumes of another class "
                f"({names(on_device)}). Retire them first."
            )


def _is_in_other_class(pv: Json, device: str, class_name: str, former_class: str | None) -> bool:
    folder, link = posixpath.split(pv["spec"].get("local", {}).get("path", ""))
    root, pv_class = posixpath.split(folder)
    if root != LINKS or pv_class == class_name:
        return False
    # A link has the device's kernel name, which a path such as /dev/disk/by-id/... does not tell.
    return f"/dev/{link}" == device if posixpath.dirname(device) == "/dev" else pv_class == former_class
