"""What the judge is given: every version of a namespace's objects, and what each run asked for and said.

All kinds share one etcd, so their resource versions put all changes in one order. Times are `time.monotonic()`.
"""

import bisect
from dataclasses import dataclass, field
from typing import NamedTuple

from .steps import CONTROLLER, Run, is_bad

POD, DAEMONSET, CONFIG, NODE, BYSTANDER = "Pod", "DaemonSet", "Config", "Node", "Deployment"
OWN = "The release's"  # its Deployment
STORED = "upkeep-"  # how the names of locks, journals and keys start


def original(name):
    """Of config that may be a copy."""
    return name.partition("-upkeep-")[0]


def is_stored(name, purpose):
    return name.startswith((f"{STORED}{purpose}-", f"{STORED}release-{purpose}-"))


class Template(NamedTuple):
    image: str
    configs: tuple  # the names of its ConfigMap and Secret
    edits: frozenset = frozenset()  # other people's annotations
    marks: frozenset = frozenset()  # the collection's annotations

    @property
    def unmarked(self):
        return self._replace(marks=frozenset())


class Container(NamedTuple):
    """One start of a container. Only the kubelet knows this."""

    read: dict  # the data of each ConfigMap and Secret, by name
    started: float


class Pod(NamedTuple):
    name: str
    daemonset: str
    node: str
    template: Template
    ready: bool
    container: Container | None = None
    terminating: bool = False

    @property
    def is_bad(self):
        read = self.container.read.values() if self.container else ()
        return is_bad(self.template.image) or any(map(is_bad_data, read))


class DaemonSet(NamedTuple):
    template: Template
    strategy: str = "RollingUpdate"
    held: bool = False
    observed: bool = True
    paused: bool = False
    replicas: int | None = None  # for the release's Deployment, which is recorded as a DaemonSet is


class Config(NamedTuple):
    data: dict


def is_bad_data(data):
    return any(map(is_bad, data.values()))


def content(value):
    """What a rollout changes, and a rollback restores."""
    return value and (value.template if isinstance(value, DaemonSet) else value.data)


class Change(NamedTuple):
    version: int
    heard: float  # never before it happened
    kind: str
    name: str
    value: object  # None once it is deleted. For a node, whether it is Ready; for a bystander, the names it uses.


class State(dict):
    """The objects at one moment, by kind and name."""

    def all(self, kind):
        return {name: value for (each, name), value in self.items() if each == kind}

    @property
    def live_nodes(self):
        return {name for name, ready in self.all(NODE).items() if ready}

    def pods(self, daemonset):
        return [pod for pod in self.all(POD).values() if pod.daemonset == daemonset and not pod.terminating]

    def pod(self, daemonset, node):
        return next((pod for pod in self.pods(daemonset) if pod.node == node), None)

    def data(self, names):
        return {name: content(self.get((CONFIG, name))) for name in names}

    def has_config(self, pod):
        return pod.container is not None and pod.container.read == self.data(pod.template.configs)

    def is_current(self, pod):
        template = self[OWN if pod.daemonset == CONTROLLER else DAEMONSET, pod.daemonset].template
        return pod.ready and pod.template == template and self.has_config(pod)

    def is_healthy(self, daemonset):
        pods = [self.pod(daemonset, node) for node in self.live_nodes]
        return (DAEMONSET, daemonset) in self and all(pod and self.is_current(pod) for pod in pods)


class Timeline:
    """`outside` has the versions that other people wrote."""

    def __init__(self, changes, outside=()):
        self.changes = sorted(changes, key=lambda change: change.version)
        self.outside = frozenset(outside)
        self._versions = [change.version for change in self.changes]
        self._states = [State()]
        for change in self.changes:
            state = State({**self._states[-1], (change.kind, change.name): change.value})
            if change.value is None:
                del state[change.kind, change.name]
            self._states.append(state)

    def at(self, version):
        return self._states[bisect.bisect_right(self._versions, version)]

    def states(self, first, last):
        return self._states[bisect.bisect_right(self._versions, first) : bisect.bisect_right(self._versions, last) + 1]

    def between(self, after, last, *kinds):
        return [change for change in self.changes if after < change.version <= last and change.kind in kinds]

    def before(self, change):
        return self.at(change.version - 1).get((change.kind, change.name))

    def version_at(self, time):
        """A version that the cluster had certainly reached by then."""
        return max((change.version for change in self.changes if change.heard <= time), default=0)


class Request(NamedTuple):
    sent: float
    method: str
    resource: str  # such as "pods"
    name: str
    wrote: bool


@dataclass
class Played:
    """One run. `ending` is "ok", "failed", "killed", "raised" or "hung"."""

    step: Run
    ending: str = ""
    result: dict = field(default_factory=dict)  # with `msg`, unless it is ok
    began: float = 0
    ended: float = 0
    first: int = 0  # the cluster's version before it began,
    last: int = 0  # after it had ended,
    settled: int = 0  # and once the controller and the kubelets had nothing more to do
    requests: list = field(default_factory=list)
    pauses: list = field(default_factory=list)  # from when to when it was suspended or cut off
    acts: list = field(default_factory=list)  # what befell it
    follows_act: bool = False  # whether anyone has acted since the run before
    broken: frozenset = frozenset()  # the pods that others have broken so far
    deleted: frozenset = frozenset()  # and those that they have deleted
    overtaken_at: int = 0  # the cluster's version after another run that came and went while this one was suspended


class Survey(NamedTuple):
    """An answer of k8s_daemonset_info, and the cluster's versions before and after it."""

    daemonsets: list
    first: int
    last: int
