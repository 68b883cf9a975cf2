"""Pods as an onlooker sees them, at one moment and over time."""

import contextlib
import socket
import threading
from collections import Counter
from http.client import HTTPException
from typing import NamedTuple

from ..kubectl import wait_until
from .api import path_of


class Pod(NamedTuple):
    name: str
    uid: str
    node: str
    image: str
    ready: bool
    stopping: bool
    restarts: int
    ended: bool

    @classmethod
    def of(cls, body):
        metadata, spec, status = body["metadata"], body["spec"], body["status"]
        stopping = "deletionTimestamp" in metadata
        ready = any((entry["type"], entry["status"]) == ("Ready", "True") for entry in status.get("conditions", ()))
        restarts = sum(container["restartCount"] for container in status.get("containerStatuses", ()))
        identity = metadata["name"], metadata["uid"], node_of(body), spec["containers"][0]["image"]
        return cls(*identity, ready and not stopping, stopping, restarts, status["phase"] in ("Succeeded", "Failed"))


def node_of(pod):
    if "nodeName" in pod["spec"] or "affinity" not in pod["spec"]:
        return pod["spec"].get("nodeName")
    terms = pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    return terms["nodeSelectorTerms"][0]["matchFields"][0]["values"][0]


def belongs_to(pod, daemonset):
    """By name, so that orphans count: a pod is called after its DaemonSet, plus five characters."""
    return pod.name[:-6] == daemonset


class History:
    """Every state that a namespace's pods pass through while the `with` block runs."""

    def __init__(self, api, namespace, daemonset="agent"):
        self._api, self._namespace, self._daemonset = api, namespace, daemonset
        self._connection = api.connect()

    def __enter__(self):
        listing = self._api.call("GET", path_of("Pod", None, self._namespace))
        self._states = [{pod.uid: pod for pod in map(Pod.of, listing["items"])}]
        self._connection.connect()
        self._socket = self._connection.sock
        threading.Thread(target=self._follow, args=(listing["metadata"]["resourceVersion"],), daemon=True).start()
        return self

    def __exit__(self, error, *_):
        if not error:
            wait_until(self._caught_up, "the watch to catch up")
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _caught_up(self):
        return set(self._states[-1].values()) == set(map(Pod.of, self._api.list("Pod", self._namespace)))

    def _follow(self, version):
        with contextlib.closing(self._connection), contextlib.suppress(OSError, HTTPException):
            for change, body in self._api.events(self._connection, "Pod", self._namespace, version):
                pod, state = Pod.of(body), dict(self._states[-1])
                state[pod.uid] = pod
                if change == "DELETED":
                    del state[pod.uid]
                self._states.append(state)

    @property
    def states(self):
        return [[pod for pod in state.values() if belongs_to(pod, self._daemonset)] for state in self._states]

    @property
    def fewest_ready(self):
        """Counted in nodes."""
        return min(len({pod.node for pod in state if pod.ready}) for state in self.states)

    @property
    def most_on_a_node(self):
        """A pod whose containers have ended holds nothing on its node, and the controller does not wait for it."""
        counts = (Counter(pod.node for pod in state if not pod.ended) for state in self.states)
        return max(count for by_node in counts for count in by_node.values())

    @property
    def touched(self):
        """The nodes whose first pod was stopped, in order."""
        first, *later = self.states
        return list(
            dict.fromkeys(
                pod.node
                for state in later
                for pod in first
                if not any(other.uid == pod.uid and not other.stopping for other in state)
            )
        )

    @property
    def new_pods(self):
        """How many pods were made for each node."""
        first, *later = self.states
        made = {pod.uid: pod.node for state in later for pod in state if pod.uid not in {old.uid for old in first}}
        return Counter(made.values())

    def when_first_stopped(self, node):
        """The pods at the moment that this node's first pod was stopped."""
        (uid,) = (pod.uid for pod in self.states[0] if pod.node == node)
        return next(state for state in self.states if not any(pod.uid == uid and not pod.stopping for pod in state))
