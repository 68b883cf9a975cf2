"""One control plane for all histories, and a record of each history's objects, from watches."""

import base64
import contextlib
import threading
import time

from support.control_plane import FAST_CLIENT, ControlPlane
from support.kubectl import wait_until
from support.rollout.api import Api, path_of
from support.rollout.objects import PLANTED, agent

from . import observations as o
from .steps import CONTROLLER, HISTORY_LABEL

KINDS = ("Pod", "DaemonSet", "ConfigMap", "Secret", "Node", "Deployment")
PATIENCE = 60  # seconds; only a fault of the harness takes this long


class _Plane(ControlPlane):
    def _start_controllers(self):
        """The other controllers and the scheduler would only cost CPU: the kubelets bind their own pods."""
        kubeconfig = self.write_kubeconfig("controllers", {"token": self.tokens["controllers"]})
        controllers = "--controllers=daemonset,deployment,replicaset"
        self._start("kube-controller-manager", [f"--kubeconfig={kubeconfig}", *FAST_CLIENT, controllers])


class Cluster:
    def __init__(self, api):
        self.api = api
        self.records = {}  # by namespace
        for kind in KINDS:
            version = api.call("GET", path_of(kind), limit=1)["metadata"]["resourceVersion"]
            threading.Thread(target=self._follow, args=(kind, version), daemon=True).start()

    def _follow(self, kind, version):
        for change, obj in self.api.follow(kind, version):
            metadata = obj["metadata"]
            namespace = metadata.get("namespace") or metadata.get("labels", {}).get(HISTORY_LABEL)
            if record := self.records.get(namespace):
                record.hear(kind, obj, gone=change == "DELETED")


@contextlib.contextmanager
def running_cluster(folder):
    flags = {"kube-apiserver": ["--enable-priority-and-fairness=false"]}
    with _Plane(folder, controllers=True, flags=flags) as plane:
        api = Api(plane.kubeconfig)
        api.create(agent(nodeSelector={"no": "node"}), "default")
        wait_until(lambda: api.list("ControllerRevision", "default"), "the DaemonSet controller")
        api.delete("DaemonSet", "agent", "default")
        yield Cluster(api)


class Record:
    """Every change to the objects of one namespace and to its nodes."""

    def __init__(self, api, namespace):
        self._api, self._namespace = api, namespace
        self.containers = {}  # by container id; the kubelets fill it
        self.outside = set()
        self.on_pod = lambda pod, gone: None
        self.changed_at = time.monotonic()
        self._changes, self._state = [], o.State()
        self._latest = {kind: {} for kind in KINDS}  # for each name, its version and whether it is gone
        self._news = threading.Condition()

    def hear(self, kind, obj, gone):
        name, version = obj["metadata"]["name"], int(obj["metadata"]["resourceVersion"])
        key = (o.CONFIG if kind in ("ConfigMap", "Secret") else kind, name)
        key = (o.OWN, name) if key == (o.BYSTANDER, CONTROLLER) else key
        value = None if gone else self._value(kind, obj)
        with self._news:
            self._latest[kind][name] = (version, gone)
            if value != self._state.get(key):
                self.changed_at = time.monotonic()
                self._changes.append(o.Change(version, self.changed_at, *key, value))
                self._state = o.State({each: v for each, v in {**self._state, key: value}.items() if v is not None})
            self._news.notify_all()
        if kind == "Pod":
            self.on_pod(obj, gone)

    @property
    def state(self):
        return self._state

    @property
    def version(self):
        with self._news:
            return max((change.version for change in self._changes), default=0)

    def timeline(self):
        with self._news:
            return o.Timeline(self._changes, self.outside)

    def catch_up(self, *kinds):
        """Returns once the watches have brought all that has happened so far."""
        for kind in kinds:
            labels = f"{HISTORY_LABEL}={self._namespace}" if kind == "Node" else ""
            listed = self._api.call("GET", path_of(kind, None, self._namespace), labelSelector=labels)
            with self._news:
                if not self._news.wait_for(lambda: self._has_heard(kind, listed), PATIENCE):  # noqa: B023
                    raise TimeoutError(f"The watch of {kind} objects has fallen behind.")

    def _has_heard(self, kind, listed):
        latest, until = self._latest[kind], int(listed["metadata"]["resourceVersion"])
        versions = {each["metadata"]["name"]: int(each["metadata"]["resourceVersion"]) for each in listed["items"]}
        return all(name in latest and latest[name][0] >= version for name, version in versions.items()) and all(
            gone or version > until or name in versions for name, (version, gone) in latest.items()
        )

    def _value(self, kind, obj):
        metadata, spec, status = obj["metadata"], obj.get("spec"), obj.get("status", {})
        if kind == "Pod":
            container = next(iter(status.get("containerStatuses", ())), {}).get("containerID")
            return o.Pod(
                name=metadata["name"],
                daemonset=metadata["labels"]["app"],
                node=node_of(obj),
                template=template_of(obj),
                ready=_is_ready(status),
                container=self.containers.get(container),
                terminating="deletionTimestamp" in metadata,
            )
        if kind == "DaemonSet":
            held = "upkeep.cluster/held-strategy" in metadata.get("annotations", {})
            observed = status.get("observedGeneration") == metadata["generation"]
            paused = "upkeep.cluster/paused" in metadata.get("annotations", {})
            return o.DaemonSet(template_of(spec["template"]), spec["updateStrategy"]["type"], held, observed, paused)
        if kind == "Node":
            return _is_ready(status)
        if kind == "Deployment" and metadata["name"] == CONTROLLER:
            observed = status.get("observedGeneration") == metadata["generation"]
            return o.DaemonSet(template_of(spec["template"]), observed=observed, replicas=spec["replicas"])
        if kind == "Deployment":
            return template_of(spec["template"]).configs
        if metadata["name"].startswith(o.STORED):
            return o.Config({})
        return o.Config(data_of(kind, obj))


def _is_ready(status):
    return any(each["type"] == "Ready" and each["status"] == "True" for each in status.get("conditions", ()))


def node_of(pod):
    affinity = pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    return affinity["nodeSelectorTerms"][0]["matchFields"][0]["values"][0]


def sources_of(pod):
    """The kind and name of each object that a pod or a pod template reads."""
    return [
        ("Secret", each["secretRef"]["name"]) if "secretRef" in each else ("ConfigMap", each["configMapRef"]["name"])
        for each in pod["spec"]["containers"][0]["envFrom"]
    ]


def template_of(pod):
    annotations = frozenset(pod["metadata"].get("annotations", {}).items())
    annotations -= {("upkeep.cluster/stale-config", "1")}  # it is put on a pod, and is no part of its template
    marks = frozenset(each for each in annotations if each[0].startswith("upkeep.cluster/"))
    configs = tuple(name for _, name in sources_of(pod))
    return o.Template(pod["spec"]["containers"][0]["image"], configs, annotations - marks, marks)


def data_of(kind, obj):
    data = obj.get("data", {})
    if kind == "Secret":
        return {key: base64.b64decode(value).decode().removeprefix(f"{PLANTED}-") for key, value in data.items()}
    return data
