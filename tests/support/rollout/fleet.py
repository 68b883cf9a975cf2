"""A real control plane whose kubelets are simulated: a pod is ready as soon as it is on a node."""

import contextlib
import datetime
import threading
from http.client import HTTPException

from ..control_plane import ControlPlane
from ..kubectl import wait_until
from .api import Api, Refused
from .objects import MISSING_IMAGE, OBEYS_MODE, agent, manifest

ZONE = "topology.kubernetes.io/zone"
# The zones interleave, so that going by name would not finish one first.
ZONES = {f"node-{number:02}": "abc"[number % 3] for number in range(12)}
FLEET = list(ZONES)
FEW = FLEET[:3]
_FEW_LABEL = "upkeep.test/few"
# A pod annotation: the nodes, separated by commas, on which the simulated container cannot start.
FAILS_ON = "upkeep.test/fails-on"


def few(*args, **fields):
    """An agent for three of the nodes."""
    return agent(*args, nodeSelector={_FEW_LABEL: "true"}, **fields)


def failing_on(daemonset, *nodes):
    daemonset["spec"]["template"]["metadata"]["annotations"] = {FAILS_ON: ",".join(nodes)}
    return daemonset


@contextlib.contextmanager
def simulated_fleet(folder, version):
    """Yields the ControlPlane and an Api for it."""
    with ControlPlane(folder, version, controllers=True) as plane:
        api = Api(plane.kubeconfig, disposable=True)
        for name, zone in ZONES.items():
            api.create(simulated_node(name, {ZONE: zone, _FEW_LABEL: str(name in FEW).lower()}))
        threading.Thread(target=_act_as_kubelets, args=(api,), daemon=True).start()
        api.create(agent(name="first", nodeSelector={"no": "node"}), "default")
        wait_until(lambda: api.list("ControllerRevision", "default"), "the DaemonSet controller")
        api.delete("DaemonSet", "first", "default")
        yield plane, api


def upgrade_fleet(plane, api, version):
    plane.upgrade(version)
    threading.Thread(target=_act_as_kubelets, args=(api,), daemon=True).start()


def simulated_node(name, labels):
    node = manifest("v1", "Node", name)
    node["metadata"]["labels"] = {"kubernetes.io/hostname": name, **labels}
    room = {"cpu": "1000", "memory": "1000Gi", "pods": "1000"}
    node["status"] = {"capacity": room, "allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]}
    return node


def _act_as_kubelets(api):
    for pod in api.changed_pods():
        act_as_kubelet(api, pod)


def act_as_kubelet(api, pod):
    """Bound to the UID: by now, a StatefulSet's next pod may have the name."""
    name, namespace, uid = pod["metadata"]["name"], pod["metadata"]["namespace"], {"uid": pod["metadata"]["uid"]}
    with contextlib.suppress(Refused, OSError, HTTPException):
        if "deletionTimestamp" in pod["metadata"]:
            api.delete("Pod", name, namespace, gracePeriodSeconds=0, preconditions=uid)
        elif "containerStatuses" not in pod["status"]:
            api.patch("Pod", f"{name}/status", {"metadata": uid, "status": _started(pod) | _acted(api, pod)}, namespace)


def _acted(api, pod):
    """For the workloads of a release: the status tells the pod's mode, and some modes make it misbehave."""
    container, namespace = pod["spec"]["containers"][0], pod["metadata"]["namespace"]
    if OBEYS_MODE not in pod["metadata"].get("annotations", {}) or container["image"] == MISSING_IMAGE:
        return {}
    names = [each["configMapRef"]["name"] for each in container.get("envFrom", ()) if "configMapRef" in each]
    modes = [api.get("ConfigMap", name, namespace)["data"]["MODE"] for name in names]
    mode = [None, *modes, *(each["value"] for each in container.get("env", ()) if each["name"] == "MODE")][-1]
    runs_to_end = pod["spec"]["restartPolicy"] != "Always" and mode != "endless"
    if not (runs_to_end or mode in ("crash", "unready")):
        return {"message": mode}
    ended = {"terminated": {"exitCode": 3 if mode == "crash" else 0}}
    crashing = {"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": ended, "restartCount": 1}
    state = {"state": ended} if runs_to_end else crashing if mode == "crash" else {"state": {"running": {}}}
    status = {"name": container["name"], "image": container["image"], "imageID": "", "ready": False, "restartCount": 0}
    return {
        "message": mode,
        "phase": "Running" if not runs_to_end else "Failed" if mode == "crash" else "Succeeded",
        "conditions": [{"type": "Ready", "status": "False"}],
        "containerStatuses": [status | state],
    }


def _started(pod):
    now = datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    bad_nodes = pod["metadata"].get("annotations", {}).get(FAILS_ON, "").split(",")
    containers = pod["spec"]["containers"]
    works = pod["spec"]["nodeName"] not in bad_nodes and containers[0]["image"] != MISSING_IMAGE
    stuck = {"waiting": {"reason": "ErrImageNeverPull", "message": "The image is not on the node"}}
    state = {
        "ready": works,
        "restartCount": 0,
        "imageID": "",
        "state": {"running": {"startedAt": now}} if works else stuck,
    }
    return {
        "phase": "Running" if works else "Pending",
        "conditions": [{"type": "Ready", "status": str(works), "lastTransitionTime": now}],
        "containerStatuses": [{"name": each["name"], "image": each["image"], **state} for each in containers],
    }
