"""Counts each workload's ready pods at every change. It shares no code with the collection."""

import contextlib
import threading
import time
from collections import Counter
from http.client import HTTPException

from ..rollout.api import Refused, path_of


def serves(pod):
    conditions = {each["type"]: each["status"] for each in pod["status"].get("conditions", ())}
    return conditions.get("Ready") == "True" and "deletionTimestamp" not in pod["metadata"]


class ReadyPods:
    """A context manager. It goes on through restarts of the API server. Workloads go by the label `app`."""

    def __init__(self, api, namespace):
        self._api, self._namespace, self._pods = api, namespace, {}
        self._stopped = threading.Event()
        self.now, self.fewest = Counter(), {}
        self.left = {}  # the name of each pod that was told to stop, by its UID

    def __enter__(self):
        threading.Thread(target=self._follow, args=(self._list(),), daemon=True).start()
        return self

    def __exit__(self, *_error):
        self._stopped.set()

    def _list(self):
        listing = self._api.call("GET", path_of("Pod", None, self._namespace))
        self._pods = {pod["metadata"]["uid"]: pod for pod in listing["items"]}
        self._count()
        return listing["metadata"]["resourceVersion"]

    def _follow(self, version):
        while not self._stopped.is_set():
            with (
                contextlib.suppress(OSError, HTTPException, Refused),
                contextlib.closing(self._api.connect()) as stream,
            ):
                for change, pod in self._api.events(stream, "Pod", self._namespace, version or self._list()):
                    if self._stopped.is_set() or "uid" not in pod["metadata"]:
                        break
                    self._see(change, pod)
            version = None
            time.sleep(0.5)

    def _see(self, change, pod):
        uid = pod["metadata"]["uid"]
        if change == "DELETED" or "deletionTimestamp" in pod["metadata"]:
            self.left[uid] = pod["metadata"]["name"]
            self._pods.pop(uid, None)
        else:
            self._pods[uid] = pod
        self._count()

    def _count(self):
        self.now = Counter(pod["metadata"].get("labels", {}).get("app") for pod in self._pods.values() if serves(pod))
        self.fewest = {
            app: min(self.now[app], self.fewest.get(app, self.now[app])) for app in {*self.fewest, *self.now}
        }
