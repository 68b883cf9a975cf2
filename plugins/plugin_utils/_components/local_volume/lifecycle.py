"""Installs, updates and removes LocalVolumes in a cluster."""

from __future__ import annotations

from ....module_utils._kube.client import Client, Ref
from ....module_utils._kube.discovery import Resource
from ....module_utils._kube.objects import Json, dig
from ....module_utils._pods.pod import Node
from ..base.builders import stub
from ..base.run import Run, refuse
from . import images, objects, refusals
from .refusals import Cluster
from .resource import API_VERSION, KIND, LocalVolume


def install(run: Run, volumes: list[LocalVolume], given_images: dict[str, str], strategy: str) -> None:
    cluster = _read_cluster(run.client, volumes)
    refuse(refusals.to_install(volumes, cluster))
    for volume in volumes:
        if volume.managed:
            _install_one(run, volume, images.choose(given_images, cluster.diskmaker(volume)), strategy, cluster)
        else:
            run.apply([*_prerequisites(run.client, volume), volume.body])
            run.warn(f"{volume} is {volume.spec['managementState']}, so its DaemonSets and classes are left alone.")
    declared = {name for volume in volumes for name in volume.classes}
    made = [name for volume in volumes if volume.managed for name in cluster.classes_made_for(volume)]
    _remove_classes(run, [name for name in made if name not in declared], cluster)


def remove(run: Run, volumes: list[LocalVolume]) -> None:
    cluster = _read_cluster(run.client, volumes)
    refuse(refusals.to_remove(volumes, cluster))
    leaving = {volume.key for volume in volumes}
    staying = {live.namespace for live in cluster.resources if live.key not in leaving}
    run.remove([obj for volume in volumes for obj in objects.workload_stubs(volume)])
    _remove_classes(run, [name for volume in volumes for name in cluster.classes_made_for(volume)], cluster)
    vacated = sorted({volume.namespace for volume in volumes} - staying)
    resources = [stub(API_VERSION, KIND, v.name, v.namespace) for v in volumes if cluster.resource(v)]
    run.remove([*resources, *(obj for namespace in vacated for obj in objects.access(namespace))])


def _install_one(run: Run, volume: LocalVolume, chosen_images: dict[str, str], strategy: str, cluster: Cluster) -> None:
    resource = [*_prerequisites(run.client, volume), volume.body]
    live = cluster.resource(volume)
    uid = live.body["metadata"]["uid"] if live else ""
    if not live and not run.check_mode:
        # The diskmaker's configuration holds the resource's UID, so the resource comes first.
        run.apply(resource)
        run.client.discovery.expect(API_VERSION, KIND, Resource("localvolumes", namespaced=True))
        uid = dig(run.client.get(Ref.of(volume.body)), "metadata", "uid")
        resource = [volume.body]
    classes = objects.storage_classes(volume, cluster.storage_classes)
    workloads = [*objects.config_maps(volume, uid), *objects.daemonsets(volume, chosen_images)]
    support = [*resource, *objects.access(volume.namespace), *classes]
    run.roll(support, workloads, strategy, triggers=objects.triggers(volume))


def _prerequisites(client: Client, volume: LocalVolume) -> list[Json]:
    """The namespace and the CRD where they are missing. Existing ones may be someone else's, and stay as they are."""
    current = client.serves("apiextensions.k8s.io/v1", "CustomResourceDefinition")
    wanted = [objects.namespace(volume.namespace), objects.definition("v1" if current else "v1beta1")]
    return [obj for obj in wanted if not client.get(Ref.of(obj))]


def _remove_classes(run: Run, names: list[str], cluster: Cluster) -> None:
    if not names:
        return
    # Read again: the old provisioner could make volumes until a moment ago.
    cluster.persistent_volumes = run.client.list("v1", "PersistentVolume")
    for name in names:
        if in_use := cluster.volumes_in(name):
            run.warn(f"StorageClass {name} is kept: it still has volumes ({refusals.names(in_use)}).")
        else:
            run.remove([stub(*objects.STORAGE_CLASS, name)])


def _read_cluster(client: Client, volumes: list[LocalVolume]) -> Cluster:
    refs = [Ref.of(obj) for volume in volumes for obj in objects.workload_stubs(volume)]
    refs += [Ref("apps/v1", "Deployment", refusals.OPERATOR, name) for name in sorted({v.namespace for v in volumes})]
    resources = client.list(API_VERSION, KIND) if client.serves(API_VERSION, KIND) else []
    return Cluster(
        nodes=[Node.of(node) for node in client.list("v1", "Node")],
        resources=[LocalVolume.of(body) for body in resources],
        storage_classes=client.list(*objects.STORAGE_CLASS),
        persistent_volumes=client.list("v1", "PersistentVolume"),
        workloads=[obj for ref in refs if (obj := client.get(ref))],
    )
