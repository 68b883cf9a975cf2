"""What a field manager is, and which of its fields came from a manifest. Pure functions."""

from __future__ import annotations

import json
import re

from .field_sets import NOTHING, Path, applied_by_us, entries, find, is_ours, leaves, members, path_to
from .helm_fields import is_helms
from .objects import FIELD_MANAGER, LAST_APPLIED, RELEASE, RESTARTED_AT, Json, annotation, dig

# Managers whose fields all came from a manifest, so that a field which the manifest drops must go.
_MANIFEST_MANAGERS = {
    (FIELD_MANAGER, "Update"),
    ("kubectl", "Apply"),
    ("kubectl-client-side-apply", "Update"),
    ("kubectl-create", "Update"),
    ("kubectl-replace", "Update"),
}
# These also hold hand edits and the cluster's own fields. Only what was last applied came from a manifest.
_MIXED_MANAGERS = ("before-first-apply", "kubectl")
_HELM = re.compile(r"helm[-.\w]*(?<!controller)(?<!operator)|terraform-provider-helm.*")
# These write whole manifests and single patches under one name. The first two are the Python client's.
_CLIENTS = re.compile(
    r"OpenAPI-Generator|Swagger-Codegen|ansible([-_.]playbook)?|kubernetes\.core|oc|HashiCorp|terraform.*",
    re.IGNORECASE,
)
_BY_HAND = re.compile(r"kubectl.*|oc|k9s|Mozilla|dashboard|node-fetch")
_CONTROLLERS = re.compile(r"controller|operator|injector|cert-manager|^kube-|^openshift-|^(kubelet|k3s|manager)$")
_GITOPS = re.compile(r"argocd.*|(kustomize|helm)-controller")

_LAST_APPLIED = path_to("metadata", "annotations", LAST_APPLIED)
_SELECTOR = path_to("spec", "selector")
_HELM_RELEASE = path_to("metadata", "annotations", "meta.helm.sh/release-name")
_HELM_MARKS = {
    _HELM_RELEASE,
    path_to("metadata", "annotations", "meta.helm.sh/release-namespace"),
    path_to("metadata", "annotations", "helm.sh/resource-policy"),
    path_to("metadata", "labels", "app.kubernetes.io/managed-by"),
}
_NAMESPACE_NAME = path_to("metadata", "labels", "kubernetes.io/metadata.name")
_RESTART = path_to("spec", "template", "metadata", "annotations", RESTARTED_AT)
_RECORDS = (
    _NAMESPACE_NAME,
    path_to("metadata", "annotations", "deprecated.daemonset.template.generation"),
    path_to("metadata", "finalizers"),
    path_to("metadata", "ownerReferences"),
    _RESTART,
)
# Terraform's typed resources send these unless they are told otherwise.
_TERRAFORM_DEFAULTS = {
    "f:allowPrivilegeEscalation": True,
    "f:automountServiceAccountToken": True,
    "f:mountPropagation": "None",
    "f:privileged": False,
    "f:readOnlyRootFilesystem": False,
    "f:runAsNonRoot": False,
    "f:shareProcessNamespace": False,
}


def name_of(entry: Json) -> str:
    return str(entry.get("manager"))


def is_controller(entry: Json) -> bool:
    return bool(_CONTROLLERS.search(name_of(entry)))


def fills_placeholders(entry: Json) -> bool:
    """A GitOps agent is a controller, but what it writes is someone's manifest."""
    return is_controller(entry) and not _GITOPS.fullmatch(name_of(entry))


def edits_by_hand(entry: Json) -> bool:
    return bool(_BY_HAND.fullmatch(name_of(entry)))


def last_applied(obj: Json) -> Json:
    record: Json = json.loads(annotation(obj, LAST_APPLIED) or "{}")
    return record


def on_record(entry: Json, obj: Json) -> set[Path]:
    """The fields that are known to come from a manifest, by the manager's name or by kubectl's annotation."""
    paths = members(entry)
    if _writes_only_manifests(entry) or _is_given_back(entry, obj):
        return paths if name_of(entry) == FIELD_MANAGER else declared(entry, obj)
    if not is_ours(entry) and (name_of(entry) in _MIXED_MANAGERS or _LAST_APPLIED in paths):
        record = last_applied(obj)
        return {path for path in paths if path == _LAST_APPLIED or find(record, path) is not NOTHING}
    return set()


def is_restart_from_manifest(obj: Json) -> bool:
    """Whether a manifest, and not `kubectl rollout restart`, gave the pod template its mark of a restart."""
    fields = applied_by_us(obj).union(*(on_record(each, obj) for each in entries(obj)))
    return _RESTART in fields or find(last_applied(obj), _RESTART) is not NOTHING


def is_predecessor(entry: Json, desired: Json, live: Json) -> bool:
    """Whether this is a deploy tool that wrote an earlier manifest of the object, and kept no record of it."""
    if _LAST_APPLIED in members(entry) or _is_given_back(entry, live):
        return False
    return _is_helm(entry) or (bool(_CLIENTS.fullmatch(name_of(entry))) and wrote_manifest(entry, desired, live))


def wrote_manifest(entry: Json, desired: Json, live: Json) -> bool:
    """Whether a manager wrote the object as a whole, and did not just patch it."""
    paths = members(entry)
    if dig(live, "spec", "template") and dig(live, "spec", "selector") and live["kind"] != "Job":
        return any(path[:2] == _SELECTOR for path in paths)  # it never changes, so no patch comes to own it
    if applied_by_us(live):  # only the manager that began a ConfigMap's data can still be told
        return live["kind"] == "ConfigMap" and bool(desired.get("data")) and path_to("data") in paths
    is_alone = len(entries(live)) == 1
    shares = any(find(desired, path) not in (NOTHING, "", [], {}) for path in leaves(entry))
    match entry.get("operation"), live["apiVersion"], live["kind"]:
        case "Update", "v1", "Secret":
            return path_to("type") in paths
        case "Update", "v1", "ConfigMap" if desired.get("data"):
            return path_to("data") in paths or (shares and not is_alone)
    is_creator = is_alone and entry.get("time", "") == live["metadata"].get("creationTimestamp")
    return shares or is_creator or _NAMESPACE_NAME in paths


def declared(entry: Json, obj: Json) -> set[Path]:
    """A deploy tool's fields, less those that it or the server may have added to the manifest."""
    record = last_applied(obj)
    return {
        path
        for path in members(entry) - helm_marks(entry, obj)
        if not _is_added(path, entry, obj) or find(record, path) is not NOTHING
    }


def helm_marks(entry: Json, obj: Json) -> set[Path]:
    """Without them Helm no longer knows the object as its own."""
    if not (_is_helm(entry) or _HELM_RELEASE in members(entry)):
        return set()
    return _HELM_MARKS | ({path_to("metadata", "labels", "name")} if obj["kind"] == "Namespace" else set())


def _writes_only_manifests(entry: Json) -> bool:
    return (entry.get("manager"), entry.get("operation")) in _MANIFEST_MANAGERS


def _is_given_back(entry: Json, obj: Json) -> bool:
    """A release leaves its fields under Helm's name, so that `helm upgrade` meets no conflict."""
    return is_helms(entry) and annotation(obj, RELEASE) is not None


def _is_helm(entry: Json) -> bool:
    name = name_of(entry)
    return bool(_HELM.fullmatch(name)) or (name == "Go-http-client" and _HELM_RELEASE in members(entry))


def _is_added(path: Path, entry: Json, obj: Json) -> bool:
    if any(path[: len(record)] == record for record in _RECORDS):
        return True
    if entry.get("operation") != "Update" or "f:spec" not in path:
        return False
    if path[-1] == "f:imagePullPolicy":  # the default of an earlier image outlives it
        return bool(obj["metadata"].get("generation", 1) > 1)
    if path[-1] == "f:hostPort":  # a default before Kubernetes 1.28
        return find(obj, (*path[:-5], "f:hostNetwork")) is True
    is_terraform = name_of(entry).startswith(("HashiCorp", "terraform-provider-kubernetes"))
    return is_terraform and path[-1] in _TERRAFORM_DEFAULTS and find(obj, path) == _TERRAFORM_DEFAULTS[path[-1]]
