"""Workloads on simulated nodes, under real controllers and a real scheduler."""

import contextlib
import threading
from http.client import HTTPException

from ..kubectl import wait_until
from ..rollout.api import Refused
from .ready_pods import ReadyPods, serves

STARTS_IN = "upkeep.test/starts-in"  # a pod annotation, in seconds
SAYS = "upkeep.test/says"  # another: what its container writes as it crashes, for as long as its ConfigMap is missing
HOSTNAME = "kubernetes.io/hostname"


def workload(name, replicas, kind="Deployment", needs=None, starts_in=1, annotations=None, **pod_spec):
    """`needs` names a ConfigMap, without which no new pod starts."""
    container = {
        "name": "main",
        "image": "example.test/app:1",
        "envFrom": [{"configMapRef": {"name": needs}}] * bool(needs),
    }
    metadata = {"labels": {"app": name}, "annotations": {STARTS_IN: str(starts_in), **(annotations or {})}}
    template = {"metadata": metadata, "spec": {"containers": [container], **pod_spec}}
    spec = {"selector": {"matchLabels": {"app": name}}, "template": template}
    spec |= {} if kind == "DaemonSet" else {"replicas": replicas}
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def apart(name):
    """The pod spec's field for one pod on each node."""
    term = {"topologyKey": HOSTNAME, "labelSelector": {"matchLabels": {"app": name}}}
    return {
        "affinity": {
            "podAntiAffinity": {
                "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "podAffinityTerm": term}]
            }
        }
    }


def config_map(name):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}


def budget(app, available, **metadata):
    spec = {"minAvailable": available, "selector": {"matchLabels": {"app": app}}}
    return {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": app, **metadata},
        "spec": spec,
    }


class Shop:
    """One test's namespace."""

    def __init__(self, api, name):
        self.api, self.name = api, name
        api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})

    def start(self, *objects, on=None):
        """Waits until all pods are ready. They start only `on` these nodes."""
        others = [
            node["metadata"]["name"] for node in self.api.list("Node") if on and node["metadata"]["name"] not in on
        ]
        wanted = len(self.pods()) + sum(each.get("spec", {}).get("replicas", each["kind"] == "Pod") for each in objects)
        for node in others:
            self.api.patch("Node", node, {"spec": {"unschedulable": True}})
        for each in objects:
            self.api.create(each, self.name)
        wait_until(lambda: len(pods := self.pods()) >= max(wanted, 1) and all(map(serves, pods)), "the workloads")
        for node in others:
            self.api.patch("Node", node, {"spec": {"unschedulable": False}})

    def pods(self, app=None):
        return self.api.list("Pod", self.name, f"app={app}" if app else "")

    def nodes_of(self, app):
        """Of its ready pods."""
        return sorted(pod["spec"]["nodeName"] for pod in self.pods(app) if serves(pod))

    def watched(self):
        return ReadyPods(self.api, self.name)

    def close(self):
        for kind in ("PodDisruptionBudget", "Deployment", "StatefulSet", "DaemonSet"):
            self.api.delete(kind, None, self.name)
        wait_until(lambda: self.api.delete("Pod", None, self.name, gracePeriodSeconds=0) or not self.pods(), "no pods")


class Kubelets:
    """One stand-in for all. As a kubelet does, it tries a pod that cannot start again and again."""

    def __init__(self, api):
        self._api, self._seen = api, set()
        threading.Thread(target=self._follow, daemon=True).start()

    def _follow(self):
        for pod in self._api.changed_pods():
            metadata = pod["metadata"]
            if metadata["namespace"] == "kube-system":
                continue
            if "deletionTimestamp" in metadata:
                with contextlib.suppress(Refused, OSError, HTTPException):
                    options = {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}}
                    self._api.delete("Pod", metadata["name"], metadata["namespace"], **options)
            elif metadata["uid"] not in self._seen:
                self._seen.add(metadata["uid"])
                self._later(float(metadata.get("annotations", {}).get(STARTS_IN, 0)), pod, 0)

    def _later(self, seconds, pod, tries):
        timer = threading.Timer(seconds, self._start, (pod, tries))
        timer.daemon = True
        timer.start()

    def _start(self, pod, tries):
        metadata, (container,) = pod["metadata"], pod["spec"]["containers"]
        with contextlib.suppress(Refused, OSError, HTTPException):
            needed = [each["configMapRef"]["name"] for each in container.get("envFrom", ())]
            missing = [name for name in needed if not self._api.get("ConfigMap", name, metadata["namespace"])]
            status = {
                "name": "main",
                "image": container["image"],
                "imageID": "",
                "ready": not missing,
                "restartCount": 0,
            }
            if not missing:
                status["state"] = {"running": {}}
            elif says := metadata["annotations"].get(SAYS):
                status["state"], status["restartCount"] = {"waiting": {"reason": "CrashLoopBackOff"}}, tries
                status["lastState"] = {"terminated": {"exitCode": 3, "message": says}}
            else:
                message = f'configmap "{missing[0]}" not found'
                status["state"] = {"waiting": {"reason": "CreateContainerConfigError", "message": message}}
            change = {
                "phase": "Pending" if missing else "Running",
                "conditions": [{"type": "Ready", "status": str(not missing)}],
                "containerStatuses": [status],
            }
            body = {"metadata": {"uid": metadata["uid"]}, "status": change}
            self._api.patch("Pod", f"{metadata['name']}/status", body, metadata["namespace"])
            if missing:
                self._later(1, pod, tries + 1)
