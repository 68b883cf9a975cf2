"""One stand-in for the kubelets of all simulated nodes: a scheduled pod is ready at once, and a deleted one goes."""

import threading
from concurrent.futures import ThreadPoolExecutor

from .objects import pod_status

CRASH_INTERVAL = 1


class Kubelet:
    def __init__(self, api):
        self.dead_nodes = set()
        self.crashes = lambda pod: False
        self._api = api
        self._workers = ThreadPoolExecutor(8)
        self._started, self._stopped = set(), set()

    def see(self, event, pod):
        uid, node = pod["metadata"]["uid"], pod["spec"].get("nodeName")
        if event == "DELETED":
            self._started.discard(uid)
            self._stopped.discard(uid)
        elif not node or node in self.dead_nodes:
            return
        elif "deletionTimestamp" in pod["metadata"]:
            self._once(self._stopped, self._stop, pod)
        else:
            self._once(self._started, self._start, pod)

    def report(self, pod, status):
        change = {"metadata": {"uid": pod["metadata"]["uid"]}, "status": status}
        self._api.call("PATCH", f"{self._path(pod)}/status", change)

    def _once(self, done, action, pod):
        if pod["metadata"]["uid"] not in done:
            done.add(pod["metadata"]["uid"])
            self._workers.submit(action, pod)

    def _start(self, pod):
        crashes = self.crashes(pod)
        self.report(pod, pod_status(pod, crashes=int(crashes)))
        if crashes:
            threading.Timer(CRASH_INTERVAL, self.report, (pod, pod_status(pod, crashes=2))).start()

    def _stop(self, pod):
        options = {"gracePeriodSeconds": 0, "preconditions": {"uid": pod["metadata"]["uid"]}}
        self._api.call("DELETE", self._path(pod), options)

    @staticmethod
    def _path(pod):
        return f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods/{pod['metadata']['name']}"
