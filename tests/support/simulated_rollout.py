"""A DaemonSet controller and its kubelets in a few lines, with a clock that jumps from event to event."""

import heapq
import itertools
from dataclasses import dataclass, field

from ansible_collections.upkeep.cluster.plugins.module_utils._pods.pod import Crash, Node, Pod, Symptom
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.options import Amount, Pace
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset.node_progress import Goal
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset.node_states import NodeStates
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset.pacing import Pacer

START = 1000.0


@dataclass
class Host:
    name: str
    zone: str = "a"
    old: str = "healthy"  # healthy, broken or dead
    new: str = "works"  # works, crashes, hangs or flaps
    stops_in: float = 1
    starts_in: float = 2


def old_pod(host):
    return Pod(f"old-{host.name}", f"old-{host.name}", host.name, "old", ready=host.old == "healthy")


@dataclass
class Simulation:
    hosts: list
    pace: Pace = field(default_factory=Pace)
    limit: Amount = field(default_factory=lambda: Amount(1))
    goal: Goal = field(default_factory=lambda: Goal("uid", "new"))
    sees_nodes: bool = True

    def __post_init__(self):
        self.now, self.deleted, self.deleted_at = START, [], {}
        self.by_name = {host.name: host for host in self.hosts}
        self.pods = {host.name: old_pod(host)._replace(cut_off=host.old == "dead") for host in self.hosts}
        nodes = [Node(host.name, host.old != "dead", {"zone": host.zone}) for host in self.hosts]
        alive = sum(node.ready for node in nodes)
        self.states = NodeStates(self.goal, nodes if self.sees_nodes else None, self.pods.values(), alive, self.now)
        self.pacer = Pacer(self.states, self.pace, self.limit)
        self.on_healthy_deletion = self.on_request = lambda: None
        self._agenda, self._order = [], itertools.count()

    @property
    def elapsed(self):
        return self.now - START

    def unavailable(self):
        alive = (host.name for host in self.hosts if host.old != "dead")
        return {name for name in alive if not (self.pods[name] and self.pods[name].ready and not self.pods[name].grace)}

    def after(self, seconds, action):
        heapq.heappush(self._agenda, (self.now + seconds, next(self._order), action))

    def run(self):
        for _ in range(100_000):
            for pod in self.pacer.step(self.now):
                self._delete(pod)
            if self.pacer.done or self.pacer.failed:
                return self
            if self.pacer.request:
                self.on_request()
                self.pacer.resume(self.now)
                continue
            assert self.pacer.wake_at > self.now, "the driver would spin"
            self.now = min(self.pacer.wake_at, self._agenda[0][0] if self._agenda else float("inf"))
            while self._agenda and self._agenda[0][0] <= self.now:
                heapq.heappop(self._agenda)[2]()
        raise AssertionError("the rollout never ends")

    def show(self, pod, gone=False):
        self.pods[pod.node] = None if gone else pod
        self.states.see_pod(pod, gone, self.now)

    def _delete(self, pod):
        host = self.by_name[pod.node]
        self.deleted.append(host.name)
        self.deleted_at[host.name] = self.elapsed
        self.show(pod._replace(grace=host.stops_in + 1))
        if pod.ready:
            self.on_healthy_deletion()
        new = Pod(f"new-{host.name}", f"new-{host.name}", host.name, "new", False, symptom=Symptom("ContainerCreating"))
        running, started = new._replace(ready=True, symptom=None), host.stops_in + host.starts_in
        self.after(host.stops_in, lambda: self.show(pod, gone=True))
        self.after(host.stops_in, lambda: self.show(new))
        if host.new == "crashes":
            crashing = new._replace(crash=Crash("agent", 2, "exit 1"), symptom=Symptom("CrashLoopBackOff"))
            self.after(started, lambda: self.show(crashing))
        elif host.new != "hangs":
            self.after(started, lambda: self.show(running))
        if host.new == "flaps":
            self.after(started + 6, lambda: self.show(running._replace(crash=Crash("agent", 1, "exit 1"))))
