"""The shapes of the fields that a rollout reads. The API server judges the rest."""

from __future__ import annotations

from typing import Any

from .shapes import MapOf, OneOf, Required, Shape

TEXTS = MapOf(str)
_NUMBER_OR_TEXT = frozenset({int, str})
_LABELLED = {"labels": TEXTS, "annotations": TEXTS}
_NAMED = {"name": Required(str)}
_REFERENCE = {"name": str, "optional": bool}
_KEY_REFERENCE = {**_REFERENCE, "key": Required(str)}
_FILES = {"optional": bool, "items": [{"key": Required(str), "path": Required(str)}]}

TYPED = {"apiVersion": Required(str), "kind": Required(str)}
OBJECT = {**TYPED, "metadata": Required({**_NAMED, **_LABELLED, "namespace": str, "ownerReferences": [dict]})}

_CONTAINER = {
    **_NAMED,
    "image": str,
    "command": [str],
    "args": [str],
    "env": [{**_NAMED, "value": str, "valueFrom": {"configMapKeyRef": _KEY_REFERENCE, "secretKeyRef": _KEY_REFERENCE}}],
    "envFrom": [{"configMapRef": _REFERENCE, "secretRef": _REFERENCE}],
    "ports": [{"containerPort": Required(int), "hostPort": int, "protocol": str}],
    "volumeMounts": [{**_NAMED, "mountPath": Required(str)}],
    "resources": {"limits": dict, "requests": dict},
    "securityContext": dict,
}
_VOLUME = {
    **_NAMED,
    "configMap": {**_FILES, "name": str, "defaultMode": int},
    "secret": {**_FILES, "secretName": str, "defaultMode": int},
    "projected": {"sources": [{"configMap": {**_FILES, "name": str}, "secret": {**_FILES, "name": str}}]},
    "csi": {"nodePublishSecretRef": _REFERENCE},
    "azureFile": {"secretName": str},
    **{
        driver: {"secretRef": _REFERENCE}
        for driver in ("cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos")
    },
}
_EXPRESSIONS = [{"key": Required(str), "operator": Required(str), "values": [str]}]
_NODE_TERMS = {"nodeSelectorTerms": [{"matchExpressions": _EXPRESSIONS, "matchFields": _EXPRESSIONS}]}
_POD_SPEC = {
    "containers": Required([_CONTAINER]),
    "initContainers": [_CONTAINER],
    "volumes": [_VOLUME],
    "nodeName": str,
    "nodeSelector": TEXTS,
    "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": _NODE_TERMS}},
    "tolerations": [{"key": str, "operator": str, "value": str, "effect": str}],
    "hostNetwork": bool,
    "imagePullSecrets": [_REFERENCE],
    "securityContext": dict,
    "serviceAccountName": str,
    "terminationGracePeriodSeconds": int,
}
_DAEMONSET_SPEC = {
    "template": Required({"metadata": _LABELLED, "spec": Required(_POD_SPEC)}),
    "selector": {"matchLabels": TEXTS, "matchExpressions": _EXPRESSIONS},
    "minReadySeconds": int,
    "updateStrategy": {
        "type": OneOf(("RollingUpdate", "OnDelete")),
        "rollingUpdate": {"maxUnavailable": _NUMBER_OR_TEXT, "maxSurge": _NUMBER_OR_TEXT},
    },
}

# Where each workload keeps its pod's spec, by API group and kind.
_IN_TEMPLATE = ("spec", "template", "spec")
POD_SPEC_PATHS: dict[tuple[str, str], tuple[str, ...]] = {
    ("", "Pod"): ("spec",),
    ("", "ReplicationController"): _IN_TEMPLATE,
    **{
        (group, kind): _IN_TEMPLATE
        for group in ("apps", "extensions")
        for kind in ("DaemonSet", "Deployment", "ReplicaSet", "StatefulSet")
    },
    ("apps.openshift.io", "DeploymentConfig"): _IN_TEMPLATE,
    ("batch", "Job"): _IN_TEMPLATE,
    ("batch", "CronJob"): ("spec", "jobTemplate", *_IN_TEMPLATE),
}


def _nested(path: tuple[str, ...], shape: Shape) -> Shape:
    return {path[0]: _nested(path[1:], shape)} if path else shape


SHAPES: dict[tuple[str, str], Shape] = {
    **{kind: _nested(path, _POD_SPEC) for kind, path in POD_SPEC_PATHS.items()},
    **{(group, "DaemonSet"): {"spec": Required(_DAEMONSET_SPEC)} for group in ("apps", "extensions")},
    **{("rbac.authorization.k8s.io", kind): {"subjects": [dict]} for kind in ("RoleBinding", "ClusterRoleBinding")},
    ("", "ConfigMap"): {"data": TEXTS, "binaryData": TEXTS, "immutable": bool},
    ("", "Secret"): {"data": TEXTS, "stringData": TEXTS, "type": str, "immutable": bool},
    ("", "Service"): {"spec": {"selector": TEXTS, "ports": [{"port": Required(int), "protocol": str}]}},
    ("apiextensions.k8s.io", "CustomResourceDefinition"): {
        "spec": Required(
            {"group": Required(str), "names": Required({"kind": Required(str)}), "scope": str, "versions": [_NAMED]}
        )
    },
}


def group_kind(body: dict[str, Any]) -> tuple[str, str]:
    return body["apiVersion"].rpartition("/")[0], body["kind"]
