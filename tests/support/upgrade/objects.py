"""Hosts, Nodes and pods for the upgrade's unit tests."""

import json

from ansible_collections.upkeep.cluster.plugins.module_utils._kube.objects import Ref
from ansible_collections.upkeep.cluster.plugins.module_utils._maintenance import marks
from ansible_collections.upkeep.cluster.plugins.module_utils._maintenance.workloads.model import Workload
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.cluster import Cluster
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.host import HostFacts

WEB = Ref("apps/v1", "Deployment", "web", "shop")
OLD, NEW = "1.33.4", "1.34.3"
BOTH = ("control_plane", "nodes")


def host(name, version=OLD, control_plane=None, target=NEW):
    roles = ["masters", "nodes"] if name.startswith("m") else ["nodes"]
    images = {"kube-apiserver.yaml": f"r.test:5000/api:v{control_plane or version}"} if "masters" in roles else {}
    return HostFacts(name, name, "kubeadm", roles, target, None, {"kubelet": version}, images, "apt")


def node(name, version=OLD, ready="True", unschedulable=False, **stored):
    annotations = {
        marks.ANNOTATIONS[step]: json.dumps({"version": 1, "target": NEW, **mark}) for step, mark in stored.items()
    }
    conditions = [{"type": "Ready", "status": ready, "lastHeartbeatTime": "1970-01-01T00:01:40Z"}]
    return {
        "metadata": {"name": name, "annotations": annotations, "resourceVersion": "1"},
        "spec": {"unschedulable": unschedulable},
        "status": {"nodeInfo": {"kubeletVersion": f"v{version}"}, "conditions": conditions},
    }


def pod(name, on, image="app:1", ready="True", owner=None, **metadata):
    owners = [{"kind": "DaemonSet", "name": owner, "controller": True}] if owner else []
    return {
        "metadata": {"name": name, "namespace": "kube-system", "labels": {"component": name}, "ownerReferences": owners}
        | metadata,
        "spec": {"nodeName": on, "containers": [{"image": image}]},
        "status": {"conditions": [{"type": "Ready", "status": ready}]},
    }


def replica(name, on, ready="True", spec=None, **metadata):
    own = pod(name, on, ready=ready, uid=name, **metadata)
    return own | {"spec": own["spec"] | (spec or {})}


def workload_of(*pods, replicas=2, **fields):
    return Workload(WEB, list(pods), replicas, **fields)


def budget(name, healthy=2):
    status = {"currentHealthy": healthy, "desiredHealthy": 2, "expectedPods": 2}
    return {"metadata": {"namespace": "kube-system", "name": name}, "spec": {"selector": {}}, "status": status}


def cluster_of(hosts, *nodes, stored=OLD):
    known = {each.name: node(each.name, each.version) for each in hosts}
    known |= {each["metadata"]["name"]: each for each in nodes}
    pods = [pod("kube-apiserver", each.name, image) for each in hosts for image in each.control_plane.values()]
    return Cluster(nodes=known, static_pods=pods, kubeadm_version=stored)


def blocking(findings):
    return " ".join(finding.message for finding in findings if finding.blocks)
