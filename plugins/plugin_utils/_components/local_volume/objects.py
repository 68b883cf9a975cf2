"""The objects that serve a LocalVolume, under the local-storage operator's names."""

from __future__ import annotations

from ....module_utils._kube.objects import Json
from ..base.builders import NO_PROJECT_SELECTOR, binding, config_text, daemonset, role, stub
from .resource import API_VERSION, GROUP, KIND, LocalVolume

ACCOUNT = "local-storage-admin"
LINKS = "/mnt/local-storage"
NO_PROVISIONER = "kubernetes.io/no-provisioner"
STORAGE_CLASS = ("storage.k8s.io/v1", "StorageClass")
CLASS_DEFAULTS = {"provisioner": NO_PROVISIONER, "reclaimPolicy": "Delete", "volumeBindingMode": "WaitForFirstConsumer"}
OWNER_LABELS = (f"{GROUP}/owner-namespace", f"{GROUP}/owner-name")
CONTAINERS = {"provisioner": "local-storage-provisioner", "diskmaker": "local-diskmaker"}
CONFIG_FOLDERS = {"provisioner": "/etc/provisioner/config", "diskmaker": "/etc/local-storage-operator/config"}


def owner_of(obj: Json) -> tuple[str, str] | None:
    """The key of the LocalVolume that an object was made for."""
    namespace, name = (obj["metadata"].get("labels", {}).get(label) for label in OWNER_LABELS)
    return (namespace, name) if namespace and name else None


def namespace(name: str) -> Json:
    labels = {"pod-security.kubernetes.io/enforce": "privileged"}
    return stub("v1", "Namespace", name, labels=labels, annotations=NO_PROJECT_SELECTOR)


def definition(version: str) -> Json:
    """The CRD. It has no schema: the role checks the resources, with better messages."""
    names = {"kind": KIND, "listKind": f"{KIND}List", "plural": "localvolumes", "singular": "localvolume"}
    status: Json = {"subresources": {"status": {}}}
    anything = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions: Json = {
        "v1": {"versions": [{"name": "v1", "served": True, "storage": True, "schema": anything, **status}]},
        "v1beta1": {"version": "v1", **status},
    }
    return stub(f"apiextensions.k8s.io/{version}", "CustomResourceDefinition", f"localvolumes.{GROUP}") | {
        "spec": {"group": GROUP, "scope": "Namespaced", "names": names, **versions[version]}
    }


def access(namespace: str) -> list[Json]:
    """The account that a namespace's LocalVolumes share, and its rights."""
    account = stub("v1", "ServiceAccount", ACCOUNT, namespace)
    prefix = "local-storage-provisioner"
    # Cluster-wide names end in the namespace, or a second namespace would take the rights of the first.
    node_reader, own = f"{prefix}-node-clusterrole-{namespace}", f"{prefix}-cr-role"
    read_resources = {"apiGroups": [GROUP], "resources": ["*"], "verbs": ["get"]}
    run_privileged = {
        "apiGroups": ["security.openshift.io"],
        "resources": ["securitycontextconstraints"],
        "resourceNames": ["privileged"],
        "verbs": ["use"],
    }
    return [
        account,
        binding(f"{prefix}-pv-binding-{namespace}", "system:persistent-volume-provisioner", account),
        role(node_reader, [{"apiGroups": [""], "resources": ["nodes"], "verbs": ["get"]}]),
        binding(f"{prefix}-node-binding-{namespace}", node_reader, account),
        role(own, [read_resources, run_privileged], namespace),
        binding(f"{prefix}-cr-rolebinding", own, account, namespace),
    ]


def storage_classes(volume: LocalVolume, existing: list[Json]) -> list[Json]:
    """A class that an admin made is used as it is, and no class loses a policy that it has."""
    by_name = {obj["metadata"]["name"]: obj for obj in existing}
    return [
        stub(*STORAGE_CLASS, name, labels=_owner_labels(volume))
        | {field: by_name.get(name, {}).get(field, default) for field, default in CLASS_DEFAULTS.items()}
        for name in volume.classes
        if name not in by_name or owner_of(by_name[name])
    ]


def config_maps(volume: LocalVolume, uid: str) -> list[Json]:
    settings = {"provisioner": _provisioner_settings(volume), "diskmaker": _diskmaker_settings(volume, uid)}
    return [
        stub("v1", "ConfigMap", name, volume.namespace, labels=_app(volume, part) | _owner_labels(volume))
        | {"data": {key: config_text(value) for key, value in settings[part].items()}}
        for part, name in _config_names(volume).items()
    ]


def daemonsets(volume: LocalVolume, images: dict[str, str]) -> list[Json]:
    return [
        daemonset(name, volume.namespace, _app(volume, part), _pod(volume, part, images[part]), _owner_labels(volume))
        for part, name in daemonset_names(volume).items()
    ]


def workload_stubs(volume: LocalVolume) -> list[Json]:
    return [
        *(stub("v1", "ConfigMap", name, volume.namespace) for name in _config_names(volume).values()),
        *(stub("apps/v1", "DaemonSet", name, volume.namespace) for name in daemonset_names(volume).values()),
    ]


def triggers(volume: LocalVolume) -> list[dict[str, str]]:
    """What rolls both DaemonSets: the spec and either ConfigMap."""
    inputs = [(API_VERSION, KIND, volume.name), *(("v1", "ConfigMap", name) for name in _config_names(volume).values())]
    return [
        {"api_version": api_version, "kind": kind, "name": name, "namespace": volume.namespace}
        for api_version, kind, name in inputs
    ]


def _config_names(volume: LocalVolume) -> dict[str, str]:
    return {
        "provisioner": f"{volume.name}-local-provisioner-configmap",
        "diskmaker": f"{volume.name}-diskmaker-configmap",
    }


def daemonset_names(volume: LocalVolume) -> dict[str, str]:
    return {part: f"{volume.name}-local-{part}" for part in CONTAINERS}


def _owner_labels(volume: LocalVolume) -> dict[str, str]:
    return dict(zip(OWNER_LABELS, volume.key, strict=True))


def _app(volume: LocalVolume, part: str) -> dict[str, str]:
    return {"app": f"local-volume-{part}-{volume.name}"}


def _provisioner_settings(volume: LocalVolume) -> Json:
    classes = {
        name: {"hostDir": f"{LINKS}/{name}", "mountDir": f"{LINKS}/{name}"}
        | {field: entry[field] for field in ("volumeMode", "fsType") if entry.get(field)}
        for name, entry in volume.classes.items()
    }
    labels = {
        "storage.openshift.com/local-volume-owner-name": volume.name,
        "storage.openshift.com/local-volume-owner-namespace": volume.namespace,
    }
    return {"storageClassMap": classes, "labelsForPV": labels}


def _diskmaker_settings(volume: LocalVolume, uid: str) -> Json:
    disks = {
        name: {"devicePaths": [path for path, owner in volume.devices if owner == name]} for name in volume.classes
    }
    owner = {"ownerName": volume.name, "ownerNamespace": volume.namespace, "ownerKind": KIND, "ownerUID": uid}
    # The capital O is the diskmaker's own spelling.
    return {"diskMakerConfig": {"disks": disks, **owner, "OwnerAPIVersion": API_VERSION}}


def _pod(volume: LocalVolume, part: str, image: str) -> Json:
    pod: Json = {
        "serviceAccountName": ACCOUNT,
        "containers": [_container(part, image)],
        "volumes": [
            {"name": "provisioner-config", "configMap": {"name": _config_names(volume)[part]}},
            {"name": "local-disks", "hostPath": {"path": LINKS}},
            {"name": "device-dir", "hostPath": {"path": "/dev", "type": "Directory"}},
        ],
    }
    if selector := volume.spec.get("nodeSelector"):
        pod["affinity"] = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": selector}}
    if tolerations := volume.spec.get("tolerations"):
        pod["tolerations"] = tolerations
    return pod


def _container(part: str, image: str) -> Json:
    return {
        "name": CONTAINERS[part],
        "image": image,
        "securityContext": {"privileged": True},
        "env": [
            {"name": "MY_NODE_NAME", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "spec.nodeName"}}}
        ],
        "volumeMounts": [
            {"name": "provisioner-config", "mountPath": CONFIG_FOLDERS[part], "readOnly": True},
            {"name": "local-disks", "mountPath": LINKS, "mountPropagation": "HostToContainer"},
            {"name": "device-dir", "mountPath": "/dev", "mountPropagation": "HostToContainer"},
        ],
    }
