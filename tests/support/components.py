"""Objects for the tests of the component roles."""


def local_volume(name="disks", classes=None, namespace=None, **spec):
    entries = [
        {"storageClassName": key, "devicePaths": paths} for key, paths in (classes or {"a": ["/dev/sdb"]}).items()
    ]
    return {
        "apiVersion": "local.storage.openshift.io/v1",
        "kind": "LocalVolume",
        "metadata": {"name": name, **({"namespace": namespace} if namespace else {})},
        "spec": {"storageClassDevices": entries, **spec},
    }


def on_nodes(*names):
    expression = {"key": "kubernetes.io/hostname", "operator": "In", "values": list(names)}
    return {"nodeSelectorTerms": [{"matchExpressions": [expression]}]}


def node(name, labels=None, taint=None, ready=True):
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, **(labels or {})}},
        "spec": {"taints": [{"key": taint, "effect": "NoSchedule"}] if taint else []},
        "status": {"conditions": [{"type": "Ready", "status": str(ready)}]},
    }


def persistent_volume(name, class_name, link, node_name):
    """As the provisioner makes it."""
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": name},
        "spec": {
            "storageClassName": class_name,
            "capacity": {"storage": "1Mi"},
            "accessModes": ["ReadWriteOnce"],
            "local": {"path": f"/mnt/local-storage/{class_name}/{link}"},
            "nodeAffinity": {"required": on_nodes(node_name)},
        },
    }
