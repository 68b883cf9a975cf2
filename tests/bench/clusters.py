"""The two places where contenders run: the kind cluster, and a real control plane with simulated nodes."""

import itertools
import json
import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from support import paths, tools
from support.control_plane import ControlPlane
from support.kubectl import wait_until

from . import objects
from .api import Api
from .availability import Availability
from .kubelet import Kubelet

NAMESPACE = "bench"
PODS = f"/api/v1/namespaces/{NAMESPACE}/pods"
DAEMONSETS = f"/apis/apps/v1/namespaces/{NAMESPACE}/daemonsets"
NODES = "/api/v1/nodes"


class Requests(NamedTuple):
    total: int
    writes: int
    pod_deletes: int


class Cluster:
    """`kubeconfig` is the contenders'. `api` is the benchmark's own view."""

    def __init__(self, folder, kubeconfig, api):
        self.folder, self.kubeconfig, self.api = folder, kubeconfig, api
        self.kubectl = tools.bin_dir(paths.OLD) / "kubectl"
        self.availability = Availability()
        api.call("POST", "/api/v1/namespaces", {"metadata": {"name": NAMESPACE}})

    def node_names(self):
        return {node["metadata"]["name"] for node in self.api.call("GET", NODES)["items"]}

    def pods_by_node(self):
        found = defaultdict(list)
        for pod in self.api.call("GET", PODS)["items"]:
            found[pod["spec"].get("nodeName")].append(pod)
        return found

    def nodes_running(self, image):
        """The nodes on which an available pod has this image, and no pod has another."""
        return {
            node
            for node, pods in self.pods_by_node().items()
            if {objects.image_of(pod) for pod in pods} == {image} and any(map(objects.is_available, pods))
        }

    def clear(self):
        self.api.call("DELETE", DAEMONSETS)
        wait_until(lambda: not self.api.call("GET", PODS, limit=1)["items"], "the pods to go", 900)
        for kind in ("secrets", "configmaps"):
            self.api.call("DELETE", f"/api/v1/namespaces/{NAMESPACE}/{kind}")
        self.availability.reset()

    def requests(self):
        """The contenders' requests since the last call, where the server records them."""
        return None


class Kind(Cluster):
    def __init__(self, folder):
        super().__init__(folder, os.environ["KUBECONFIG"], Api(os.environ["KUBECONFIG"]))
        self.images = itertools.cycle(["upkeep.test/busybox:1", "upkeep.test/busybox:2"])
        self.api.follow(PODS, self.availability.see_all, self.availability.see)

    def close(self):
        self.clear()
        self.api.call("DELETE", f"/api/v1/namespaces/{NAMESPACE}")
        self.api.closed.set()


class Fleet(Cluster):
    def __init__(self, plane: ControlPlane, size):
        # The audit log leaves out the user "controllers", so it shows the contenders alone.
        plane.kubectl("create", "clusterrolebinding", "contender", "--clusterrole=cluster-admin", "--user=user")
        kubeconfig = plane.write_kubeconfig("contender", {"token": plane.tokens["user"]})
        own = plane.write_kubeconfig("bench", {"token": plane.tokens["controllers"]})
        super().__init__(plane.folder, kubeconfig, Api(own))
        self.plane, self.size = plane, size
        self.images = (f"upkeep.test/agent:{number}" for number in itertools.count(1))
        self.zones = {}
        self.kubelet = Kubelet(self.api)
        self._audit_offset = 0
        self.each(self.add_node, range(size))
        self.api.follow(PODS, self._see_all, self._see)

    def close(self):
        self.api.closed.set()

    def add_node(self, number):
        name = f"node-{number:05}"
        self.zones[name] = objects.ZONES[number % len(objects.ZONES)]
        self.api.call("POST", NODES, objects.node(name, self.zones[name]))

    def remove_node(self, name):
        self.availability.excuse([name])
        self.api.call("DELETE", f"{NODES}/{name}")

    def remove_orphans(self):
        """Delete the pods of removed nodes now, which the garbage collector would do within a minute."""
        nodes = self.node_names()
        for node, pods in self.pods_by_node().items():
            for pod in pods if node not in nodes else ():
                self.api.call("DELETE", f"{PODS}/{pod['metadata']['name']}", {"gracePeriodSeconds": 0})

    def kill_nodes(self, names):
        """Leave the nodes and their pods as the node lifecycle controller would."""
        self.availability.excuse(names)
        self.kubelet.dead_nodes = set(names)
        taints = [{"key": "node.kubernetes.io/unreachable", "effect": each} for each in ("NoSchedule", "NoExecute")]
        pods = self.pods_by_node()
        for name in names:
            self._set_node(name, "Unknown", taints)
            for pod in pods[name]:
                conditions = pod["status"]["conditions"]
                marked = [{**each, "status": "False"} if each["type"] == "Ready" else each for each in conditions]
                self.kubelet.report(pod, {"conditions": marked})

    def revive_nodes(self):
        names, self.kubelet.dead_nodes = self.kubelet.dead_nodes, set()
        pods = self.pods_by_node()
        for name in names:
            self._set_node(name, "True", None)
            for pod in pods[name]:
                self.kubelet.report(pod, objects.pod_status(pod))
                self.kubelet.see("MODIFIED", pod)

    def requests(self):
        with open(self.plane.audit_log, "rb") as log:
            log.seek(self._audit_offset)
            lines = [line for line in log if line.endswith(b"\n")]
        self._audit_offset += sum(map(len, lines))
        # A watch is logged when it starts and again when it ends.
        events = [
            event
            for event in map(json.loads, lines)
            if event["user"].get("username") == "user"
            and (event["verb"] == "watch") == (event["stage"] == "ResponseStarted")
        ]
        writes = [e for e in events if e["verb"] not in ("get", "list", "watch") and "dryRun=" not in e["requestURI"]]
        deletes = [e for e in writes if e["verb"] == "delete" and e["objectRef"]["resource"] == "pods"]
        return Requests(len(events), len(writes), len(deletes))

    @staticmethod
    def each(call, items):
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(call, items))

    def _set_node(self, name, ready, taints):
        self.api.call("PATCH", f"{NODES}/{name}/status", {"status": objects.node_readiness(ready)})
        self.api.call("PATCH", f"{NODES}/{name}", {"spec": {"taints": taints}})

    def _see(self, event, pod):
        self.availability.see(event, pod)
        self.kubelet.see(event, pod)

    def _see_all(self, pods):
        self.availability.see_all(pods)
        for pod in pods:
            self.kubelet.see("MODIFIED", pod)
