"""The objects that the benchmark makes, and what it reads from pods."""

from datetime import datetime, timezone

ZONE = "topology.kubernetes.io/zone"
ZONES = ("a", "b", "c")


def now():
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def daemonset(namespace, name, image, strategy=None, **container):
    labels = {"app": name}
    pod = {
        "containers": [{"name": "agent", "image": image, **container}],
        "tolerations": [{"operator": "Exists"}],
        "terminationGracePeriodSeconds": 1,
    }
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {
            "selector": {"matchLabels": labels},
            "updateStrategy": strategy or {"type": "RollingUpdate"},
            "template": {"metadata": {"labels": labels}, "spec": pod},
        },
    }


def node(name, zone):
    resources = {"cpu": "8", "memory": "32Gi", "pods": "110"}
    return {
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", ZONE: zone}},
        "status": {"capacity": resources, "allocatable": resources, **node_readiness("True")},
    }


def node_readiness(status):
    return {"conditions": [{"type": "Ready", "status": status, "lastTransitionTime": now()}]}


def pod_status(pod, crashes=0):
    """What a kubelet reports of a pod that runs or, with `crashes`, waits to be restarted."""
    time, uid = now(), pod["metadata"]["uid"]
    ready = str(not crashes)
    conditions = {"PodScheduled": "True", "Initialized": "True", "ContainersReady": ready, "Ready": ready}
    container = {
        "name": "agent",
        "image": image_of(pod),
        "imageID": f"sha256:{uid.replace('-', '') * 2}",
        "containerID": f"containerd://{uid.replace('-', '') * 2}",
        "ready": not crashes,
        "started": not crashes,
        "restartCount": max(crashes - 1, 0),
        "state": {"waiting": {"reason": "CrashLoopBackOff"}} if crashes else {"running": {"startedAt": time}},
        "lastState": {"terminated": {"exitCode": 1, "reason": "Error", "finishedAt": time}} if crashes else {},
    }
    return {
        "phase": "Running",
        "startTime": time,
        "conditions": [{"type": kind, "status": is_, "lastTransitionTime": time} for kind, is_ in conditions.items()],
        "containerStatuses": [container],
    }


def image_of(pod):
    return pod["spec"]["containers"][0]["image"]


def is_available(pod):
    conditions = pod["status"].get("conditions", [])
    ready = any(each["type"] == "Ready" and each["status"] == "True" for each in conditions)
    return ready and "deletionTimestamp" not in pod["metadata"]
