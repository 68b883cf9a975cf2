"""One object, as written or as exported from a cluster, to the form that a rollout applies."""

from __future__ import annotations

import re
from typing import Any

from .._annotations import is_mark
from .._errors import UpkeepError
from .config_data import check_keys, normalise_data
from .documents import Document
from .legacy import convert
from .schemas import OBJECT, POD_SPEC_PATHS, SHAPES, group_kind
from .shapes import check_shape

_SERVER_METADATA = (
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
)
_RECORDED_ANNOTATIONS = (
    "kubectl.kubernetes.io/last-applied-configuration",
    "deprecated.daemonset.template.generation",
    "deployment.kubernetes.io/revision",
)
_API_VERSION = re.compile(r"(?:[a-z0-9][-a-z0-9.]*/)?[a-z][-a-z0-9]*")
_KIND = re.compile(r"[A-Za-z][-A-Za-z0-9]*")
_NAMESPACE = re.compile(r"[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?")


def normalise(document: Document, warnings: list[str], identity_only: bool) -> None:
    """Check the document's body, and change it in place."""
    source, body = document
    _check_identity(body, source)
    where = f"{source}: {body['kind']} {body['metadata']['name']}"
    if not identity_only:
        _normalise_content(body, where)
    if note := convert(body, identity_only):
        warnings.append(f"{where}: {note}")


def _normalise_content(body: dict[str, Any], where: str) -> None:
    kind = group_kind(body)
    holds_data = kind in (("", "ConfigMap"), ("", "Secret"))
    if holds_data:
        check_keys(body, where)
    check_shape(body, SHAPES.get(kind, {}), where)
    if holds_data:
        normalise_data(body, where)
    _drop_recorded_fields(body)
    if kind in (("apps", "DaemonSet"), ("extensions", "DaemonSet")):
        _check_selector(body, where)
        _drop_recorded_annotations(body["spec"]["template"].get("metadata", {}))
    # Server-side apply tells ports apart by number and protocol, and older servers do not default the latter.
    for port in _ports(body):
        port["protocol"] = port.get("protocol") or "TCP"


def _check_identity(body: dict[str, Any], source: str) -> None:
    """Check the fields that become the object's address."""
    if body["kind"] == "Kustomization" and body["apiVersion"].startswith("kustomize.config.k8s.io/"):
        raise UpkeepError(f"{source} is input for Kustomize. Give the folder that holds it as `src`.")
    if not _API_VERSION.fullmatch(body["apiVersion"]):
        raise UpkeepError(f"{source}: apiVersion must look like v1 or apps/v1.")
    if not _KIND.fullmatch(body["kind"]):
        raise UpkeepError(f"{source}: kind must be one word in ASCII, such as DaemonSet.")
    check_shape(body, OBJECT, f"{source}: {body['kind']}")
    metadata = body["metadata"]
    if metadata["name"] in (".", "..") or re.search("[/%]", metadata["name"]):
        raise UpkeepError(f"{source}: {body['kind']}: metadata.name may not be . or .., or hold / or %.")
    if not metadata.get("namespace"):
        metadata.pop("namespace", None)
    elif not _NAMESPACE.fullmatch(metadata["namespace"]):
        raise UpkeepError(
            f"{source}: {body['kind']} {metadata['name']}: metadata.namespace must be at most 63 lower-case letters, "
            "digits and inner dashes."
        )


def _drop_recorded_fields(body: dict[str, Any]) -> None:
    body.pop("status", None)
    for field in _SERVER_METADATA:
        body["metadata"].pop(field, None)
    _drop_recorded_annotations(body["metadata"])


def _drop_recorded_annotations(metadata: dict[str, Any]) -> None:
    kept = {
        key: value
        for key, value in metadata.pop("annotations", {}).items()
        if not (key in _RECORDED_ANNOTATIONS or is_mark(key))
    }
    if kept:
        metadata["annotations"] = kept


def _check_selector(daemonset: dict[str, Any], where: str) -> None:
    spec = daemonset["spec"]
    labels = spec["template"].get("metadata", {}).get("labels", {})
    if "selector" not in spec and daemonset["apiVersion"] == "extensions/v1beta1":
        if not labels:
            raise UpkeepError(f"{where}: spec.template.metadata.labels is missing.")
        return
    selector = spec.get("selector", {})
    if not (selector.get("matchLabels") or selector.get("matchExpressions")):
        raise UpkeepError(f"{where}: spec.selector is missing or empty. Put the pods' labels under its matchLabels.")
    if unmatched := [key for key, value in selector.get("matchLabels", {}).items() if labels.get(key) != value]:
        raise UpkeepError(f"{where}: spec.selector and spec.template.metadata.labels differ in {', '.join(unmatched)}.")


def _ports(body: dict[str, Any]) -> list[dict[str, Any]]:
    kind = group_kind(body)
    if kind == ("", "Service"):
        return list(body.get("spec", {}).get("ports", []))
    if kind not in POD_SPEC_PATHS:
        return []
    pod = body
    for field in POD_SPEC_PATHS[kind]:
        pod = pod.get(field, {})
    containers = pod.get("initContainers", []) + pod.get("containers", [])
    return [port for container in containers for port in container.get("ports", [])]
