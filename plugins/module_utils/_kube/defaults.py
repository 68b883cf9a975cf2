"""What the API server fills in. Pure functions.

A manager that creates an object also owns its defaults. Knowing them saves the dry run that tells them from fields
which a manifest has dropped; one that is missing here only costs that dry run.
"""

from __future__ import annotations

from typing import Any

from .field_sets import NOTHING, Path, find
from .objects import Json

_Values = dict[str, list[Any]]  # by field

_CONTAINER: _Values = {
    "resources": [{}],
    "terminationMessagePath": ["/dev/termination-log"],
    "terminationMessagePolicy": ["File"],
}
_PROBE = {"timeoutSeconds": [1], "periodSeconds": [10], "successThreshold": [1], "failureThreshold": [3]}
_FILES = {"defaultMode": [0o644]}
_STRATEGY = {"type": ["RollingUpdate"]}
# By the field that holds them.
_DEFAULTS: dict[str, _Values] = {
    "": {
        "type": ["Opaque"],
        "reclaimPolicy": ["Delete"],
        "volumeBindingMode": ["Immediate"],
        "preemptionPolicy": ["PreemptLowerPriority"],
    },
    "metadata": {"creationTimestamp": [None]},
    "spec": {
        # Pods
        "dnsPolicy": ["ClusterFirst"],
        "restartPolicy": ["Always"],
        "schedulerName": ["default-scheduler"],
        "securityContext": [{}],
        "terminationGracePeriodSeconds": [30],
        "enableServiceLinks": [True],
        # Workloads
        "replicas": [1],
        "revisionHistoryLimit": [10],
        "progressDeadlineSeconds": [600],
        "podManagementPolicy": ["OrderedReady"],
        "backoffLimit": [6],
        "completions": [1],
        "parallelism": [1],
        "completionMode": ["NonIndexed"],
        "manualSelector": [False],
        "podReplacementPolicy": ["TerminatingOrFailed"],
        "suspend": [False],
        "concurrencyPolicy": ["Allow"],
        "failedJobsHistoryLimit": [1],
        "successfulJobsHistoryLimit": [3],
        # Services
        "type": ["ClusterIP"],
        "sessionAffinity": ["None"],
        "internalTrafficPolicy": ["Cluster"],
        "externalTrafficPolicy": ["Cluster"],
        "allocateLoadBalancerNodePorts": [True],
        # Storage
        "volumeMode": ["Filesystem"],
        "persistentVolumeReclaimPolicy": ["Retain"],
        "attachRequired": [True],
        "fsGroupPolicy": ["ReadWriteOnceWithFSType"],
        "podInfoOnMount": [False],
        "requiresRepublish": [False],
        "seLinuxMount": [False],
        "storageCapacity": [False],
        "volumeLifecycleModes": [["Persistent"]],
    },
    "containers": _CONTAINER,
    "initContainers": _CONTAINER,
    "livenessProbe": _PROBE,
    "readinessProbe": _PROBE,
    "startupProbe": _PROBE,
    "httpGet": {"path": ["/"], "scheme": ["HTTP"]},
    "grpc": {"service": [""]},
    "configMap": _FILES,
    "secret": _FILES,
    "projected": _FILES,
    "downwardAPI": _FILES,
    "hostPath": {"type": [""]},
    "volumes": {"emptyDir": [{}]},
    "strategy": _STRATEGY,
    "updateStrategy": _STRATEGY,
    "persistentVolumeClaimRetentionPolicy": {"whenDeleted": ["Retain"], "whenScaled": ["Retain"]},
    "conversion": {"strategy": ["None"]},
    "service": {"port": [443]},
    "webhooks": {
        "failurePolicy": ["Fail"],
        "matchPolicy": ["Equivalent"],
        "namespaceSelector": [{}],
        "objectSelector": [{}],
        "reinvocationPolicy": ["Never"],
        "timeoutSeconds": [10],
    },
}
_ROLLING_UPDATES: dict[str, _Values] = {
    "DaemonSet": {"maxSurge": [0], "maxUnavailable": [1]},
    "Deployment": {"maxSurge": ["25%"], "maxUnavailable": ["25%"]},
    "StatefulSet": {"partition": [0], "maxUnavailable": [1]},
}
_VOLUME_SOURCE = 2  # fields of a volume that has one: its name, and the source


def is_built_in(obj: Json) -> bool:
    group = obj["apiVersion"].rpartition("/")[0]
    return "." not in group or group.endswith(".k8s.io")


def is_default(path: Path, desired: Json, live: Json) -> bool:
    """Whether the server would put back what `live` has at a path that `desired` lacks."""
    value, declared = find(live, path), find(desired, path[:-1])
    if not (is_built_in(live) and path[-1].startswith("f:")) or value is NOTHING:
        return False
    *holders, name = ("", *(step[2:] for step in path if step.startswith("f:")))
    holder, declared = holders[-1], declared if isinstance(declared, dict) else {}
    if holder == "volumes" and len(declared) >= _VOLUME_SOURCE:
        return False
    known = _ROLLING_UPDATES.get(live["kind"], {}) if holder == "rollingUpdate" else _DEFAULTS.get(holder, {})
    if value in known.get(name, ()) or value == _derived(holder, name, declared, find(live, path[:-1])):
        return True
    is_filled_map = isinstance(value, dict) and bool(value)
    return is_filled_map and all(is_default((*path, f"f:{key}"), desired, live) for key in value)


def _derived(holder: str, name: str, declared: Json, beside: Json) -> Any:
    """A default that follows from another field."""
    match holder, name:
        case (("containers" | "initContainers"), "imagePullPolicy"):
            image = str(beside.get("image")).rpartition("/")[2]
            is_pinned = ":" in image and not image.partition("@")[0].endswith(":latest")
            return "IfNotPresent" if is_pinned else "Always"
        case "spec", "serviceAccount" if declared.get("serviceAccountName"):
            return beside.get("serviceAccountName")
        case "spec", "serviceAccountName" if declared.get("serviceAccount"):
            return declared["serviceAccount"]
        case "ports", "targetPort":
            return beside.get("port")
        case "names", "listKind":
            return f"{beside.get('kind')}List"
        case "names", "singular":
            return str(beside.get("kind")).lower()
    return NOTHING
