"""The simulated nodes of one history. They also stand in for the scheduler and the node and pod controllers."""

import contextlib
import heapq
import itertools
import queue
import threading
import time
from dataclasses import dataclass, field

from support.rollout.api import Refused, path_of
from support.rollout.fleet import simulated_node

from .cluster import data_of, node_of, sources_of
from .observations import Container, is_bad_data
from .steps import CONTROLLER, CRASHES, CRASHES_LATE, HISTORY_LABEL, MISSING

_START_SECONDS = 0.15
_LATE_CRASH_SECONDS = 0.7
_BACK_OFF_SECONDS = (0.3, 10, 20, 40, 80)  # a real kubelet, too, makes the first restart at once
_UNREACHABLE = [{"key": "node.kubernetes.io/unreachable", "effect": effect} for effect in ("NoSchedule", "NoExecute")]


def _timestamp():
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


@dataclass
class _Pod:
    obj: dict
    bound: bool = False
    fault: str | None = None  # "crash" or "unready", once someone has broken it
    starts: int = 0
    crashes: int = 0
    wake_at: float | None = None  # when its container starts or, if it runs, crashes
    container_id: str = ""
    state: dict = field(default_factory=dict)
    last_state: dict = field(default_factory=dict)
    readiness: tuple = (False, "")  # and since when

    @property
    def name(self):
        return self.obj["metadata"]["name"]

    @property
    def node(self):
        return node_of(self.obj)


class Kubelets:
    """`on_event` hears "pod" before a new pod's container starts, and "ready" once it is ready."""

    def __init__(self, api, namespace, record):
        self._api, self._namespace, self._record = api, namespace, record
        self.nodes = {}  # whether each is alive
        self.broken = set()
        self.newest_node = None
        self.on_event = lambda event: None
        self.error = None
        self.crash_delay = 0  # the most seconds by which a late crash was reported after its time
        self.lock = threading.RLock()
        self._pods, self._timers, self._news = {}, [], queue.SimpleQueue()
        self._node_numbers, self._container_numbers = itertools.count(), itertools.count()
        record.on_pod = lambda pod, gone: self._news.put((pod, gone))
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self):
        self._news.put(None)
        self._thread.join()

    @property
    def is_idle(self):
        with self.lock:
            return self._news.empty() and not (self._timers and self._timers[0][0] < time.monotonic() + 1)

    def join(self):
        name = f"{self._namespace}-n{next(self._node_numbers)}"
        with self.lock:
            self.nodes[name] = True
            self._api.create(simulated_node(name, {HISTORY_LABEL: self._namespace}))

    def leave(self, node):
        with self.lock:
            del self.nodes[node]
            self._api.delete("Node", node)
            for pod in self._pods_on(node):
                self._tend(pod)

    def set_alive(self, node, alive):
        """A dead node is cut off: its containers stay as they are, and the control plane marks its pods unready."""
        with self.lock:
            self.nodes[node] = alive
            ready = {"type": "Ready", "status": "True" if alive else "Unknown", "lastTransitionTime": _timestamp()}
            self._api.patch("Node", f"{node}/status", {"status": {"conditions": [ready]}})
            self._api.patch("Node", node, {"spec": {"taints": None if alive else _UNREACHABLE}})
            for pod in self._pods_on(node):
                if pod.state:
                    self._report(pod)
                self._tend(pod)

    def running(self, daemonset):
        """The names of its running pods on live nodes, the oldest first."""
        with self.lock:
            return [
                pod.name
                for pod in self._pods.values()
                if pod.obj["metadata"]["labels"]["app"] == daemonset and "running" in pod.state and self._is_tended(pod)
            ]

    def restart_container(self, name):
        with self.lock:
            pod = self._pods[name]
            self._end_container(pod)
            self._start(pod)

    def break_pod(self, name, how):
        with self.lock:
            pod = self._pods[name]
            pod.fault = how
            self.broken.add(name)
            if how == "crash":
                self._crash(pod)
            self._report(pod)

    def _pods_on(self, node):
        return [pod for pod in self._pods.values() if pod.node == node]

    def _is_alive(self, pod):
        """None if its node has left."""
        return pod.node == CONTROLLER or self.nodes.get(pod.node)

    def _is_tended(self, pod):
        return self._is_alive(pod) and "deletionTimestamp" not in pod.obj["metadata"]

    def _serve(self):
        try:
            while True:
                with contextlib.suppress(queue.Empty):
                    wait = min(0.3, max(0, self._timers[0][0] - time.monotonic())) if self._timers else 0.3
                    if (news := self._news.get(timeout=wait)) is None:
                        return
                    self._see(*news)
                self._wake_next()
        except Exception as error:  # the player raises it
            self.error = error

    def _see(self, obj, gone):
        with self.lock:
            if gone:
                self._pods.pop(obj["metadata"]["name"], None)
                return
            pod = self._pods.setdefault(obj["metadata"]["name"], _Pod(obj))
            pod.obj, was_bound = obj, pod.bound
            self._tend(pod)
        if pod.bound and not was_bound:
            self.on_event("pod")

    def _tend(self, pod):
        alive = self._is_alive(pod)
        if alive is None or (alive and "deletionTimestamp" in pod.obj["metadata"]):
            self._api.delete("Pod", pod.name, self._namespace, gracePeriodSeconds=0)
        elif alive and not pod.bound:
            binding = {"metadata": {"name": pod.name}, "target": {"kind": "Node", "name": pod.node}}
            with _unless_deleted():
                self._api.call("POST", path_of("Pod", f"{pod.name}/binding", self._namespace), binding)
                pod.bound, self.newest_node = True, pod.node
                self._wake_in(pod, _START_SECONDS)
        elif alive and pod.wake_at is not None and pod.wake_at < time.monotonic():
            self._wake_in(pod, 0)  # it fell due while the node was dead

    def _wake_in(self, pod, seconds):
        pod.wake_at = time.monotonic() + seconds
        heapq.heappush(self._timers, (pod.wake_at, pod.name))

    def _wake_next(self):
        with self.lock:
            if not self._timers or self._timers[0][0] > time.monotonic():
                return
            due, name = heapq.heappop(self._timers)
            pod = self._pods.get(name)
            if not (pod and pod.wake_at == due and self._is_tended(pod)):
                return
            if "running" in pod.state:
                self._crash(pod)
                self._report(pod)
                self.crash_delay = max(self.crash_delay, time.monotonic() - due)
            else:
                self._start(pod)
        if pod.starts == 1 and pod.readiness[0]:
            self.on_event("ready")

    def _start(self, pod):
        pod.wake_at, image = None, pod.obj["spec"]["containers"][0]["image"]
        found = {(kind, name): self._api.get(kind, name, self._namespace) for kind, name in sources_of(pod.obj)}
        if image.startswith(MISSING):
            pod.state = {"waiting": {"reason": "ErrImageNeverPull", "message": "The image is not on the node"}}
        elif None in found.values():
            pod.state = {"waiting": {"reason": "CreateContainerConfigError", "message": "Its config is not found"}}
            self._wake_in(pod, 3)
        else:
            read = {name: data_of(kind, obj) for (kind, name), obj in found.items()}
            pod.starts += 1
            pod.container_id = f"simulated://{next(self._container_numbers)}"
            self._record.containers[pod.container_id] = Container(read, time.monotonic())
            pod.state = {"running": {"startedAt": _timestamp()}}
            if pod.fault == "crash" or any(map(is_bad_data, read.values())):
                self._crash(pod)
            elif image.startswith(CRASHES_LATE):
                self._wake_in(pod, _LATE_CRASH_SECONDS)
            elif image.startswith(CRASHES):
                self._crash(pod)
        self._report(pod)

    def _end_container(self, pod):
        ending = {"exitCode": 1, "reason": "Error", "finishedAt": _timestamp(), "containerID": pod.container_id}
        pod.last_state = {"terminated": {**pod.state["running"], **ending}}
        pod.readiness = (False, "")

    def _crash(self, pod):
        self._end_container(pod)
        pod.state = {"waiting": {"reason": "CrashLoopBackOff", "message": "back-off restarting failed container"}}
        self._wake_in(pod, _BACK_OFF_SECONDS[min(pod.crashes, len(_BACK_OFF_SECONDS) - 1)])
        pod.crashes += 1

    def _report(self, pod):
        works = "running" in pod.state and not pod.fault
        ready = works and self._is_alive(pod)
        if ready != pod.readiness[0] or not pod.readiness[1]:
            pod.readiness = (ready, _timestamp())
        container = {
            **{key: pod.obj["spec"]["containers"][0][key] for key in ("name", "image")},
            "imageID": "",
            "containerID": pod.container_id,
            "ready": works,
            "started": "running" in pod.state,
            "restartCount": max(0, pod.starts - 1),
            "state": pod.state,
            "lastState": pod.last_state,
        }
        status = {
            "phase": "Running" if pod.starts else "Pending",
            "startTime": pod.obj["metadata"]["creationTimestamp"],
            "conditions": [
                {"type": kind, "status": str(holds), "lastTransitionTime": pod.readiness[1]}
                for kind, holds in (("Ready", ready), ("ContainersReady", works))
            ],
            "containerStatuses": [container],
        }
        with _unless_deleted():
            self._api.patch("Pod", f"{pod.name}/status", {"status": status}, self._namespace)


@contextlib.contextmanager
def _unless_deleted():
    try:
        yield
    except Refused as refusal:
        if refusal.status not in (404, 409):
            raise
