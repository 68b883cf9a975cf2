"""Old API versions to ones that every supported server has, with the meaning that they had."""

from __future__ import annotations

from typing import Any

_RBAC = "rbac.authorization.k8s.io"


def convert(body: dict[str, Any], identity_only: bool) -> str | None:
    """Convert in place, and return a note for the user if there was anything to convert."""
    old, kind = body["apiVersion"], body["kind"]
    remark = ""
    if kind == "DaemonSet" and old in ("extensions/v1beta1", "apps/v1beta2"):
        body["apiVersion"] = "apps/v1"
        if old == "extensions/v1beta1" and not identity_only:
            remark = _keep_extensions_defaults(body)
    elif old in (f"{_RBAC}/v1beta1", f"{_RBAC}/v1alpha1"):
        body["apiVersion"] = f"{_RBAC}/v1"
        if old.endswith("alpha1") and not identity_only:
            _convert_alpha_subjects(body.get("subjects", []))
    else:
        return None
    return f"{old} is obsolete, and was read as {body['apiVersion']}{remark}."


def _keep_extensions_defaults(body: dict[str, Any]) -> str:
    """Spell out the old defaults. An absent selector stays absent, because the live object's must win."""
    spec = body["spec"]
    spec.pop("templateGeneration", None)
    labels = spec["template"].get("metadata", {}).get("labels")
    if labels and not body["metadata"].get("labels"):
        body["metadata"]["labels"] = dict(labels)
    if "type" in spec.setdefault("updateStrategy", {}):
        return ""
    spec["updateStrategy"]["type"] = "OnDelete"
    return " with the old default update strategy, OnDelete"


def _convert_alpha_subjects(subjects: list[dict[str, Any]]) -> None:
    for subject in subjects:
        subject.pop("apiVersion", None)
        if (subject.get("kind"), subject.get("name")) == ("User", "*"):
            subject.update(kind="Group", name="system:authenticated")
        if subject.get("kind") in ("User", "Group"):
            subject["apiGroup"] = _RBAC
