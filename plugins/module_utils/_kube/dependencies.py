"""Which other object of a task may lift the server's refusal of this one. Pure functions."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .objects import Json, Ref, dig

_DENIED = r"denied (the )?request"
_NOT_HELD = r"attempt(ing)? to grant"
_POD_SECURITY = "security context constraint|pod ?security ?policy"
# By the dependency's kind, what the server says. Any other refusal would stand after the dependency was written.
_REFUSALS = {
    "Namespace": rf'namespaces "{{name}}" not found|violates PodSecurity|node label selector|{_DENIED}',
    "Project": r'namespaces "{name}" not found',
    "PriorityClass": r"no PriorityClass with name {name} |computed .* from the given PriorityClass",
    "RuntimeClass": r'RuntimeClass "?{name}\b|RuntimeClass\'s defined Overhead',
    "StorageClass": r"storageclass that provisions the pvc must support resize",
    "ResourceQuota": r"quota: {name}[,:]|status unknown for quota|insufficient quota to",
    "LimitRange": r"(minimum|maximum) \S+ usage per|limit to request ratio per|failed quota",
    "ServiceAccount": r"service account \S*{name}\b|service account \"{name}\"",
    "Service": r"provided (port|IP) is already allocated",
    "PodSecurityPolicy": _POD_SECURITY,
    "SecurityContextConstraints": _POD_SECURITY,
    "ClusterRole": f"{_NOT_HELD}|{_POD_SECURITY}",
    "Role": f"{_NOT_HELD}|{_POD_SECURITY}",
    "ClusterRoleBinding": f"{_NOT_HELD}|{_POD_SECURITY}",
    "RoleBinding": f"{_NOT_HELD}|{_POD_SECURITY}",
    "ValidatingAdmissionPolicy": r"ValidatingAdmissionPolicy '{name}'",
    "ValidatingAdmissionPolicyBinding": r"with binding '{name}'",
}


def blamed(desired: Json, refusal: str, others: Iterable[Json]) -> Ref | None:
    ref, role = Ref.of(desired), missing_role(desired, refusal)
    for other in map(Ref.of, others):
        scope = other.name if other.kind in ("Namespace", "Project") else other.namespace
        if other == ref or scope not in (None, ref.namespace):
            continue
        pattern = _REFUSALS.get(other.kind, "").replace("{name}", re.escape(other.name))
        if role == (other.kind, other.name) or (pattern and re.search(pattern, refusal, re.IGNORECASE)):
            return other
    return None


def missing_role(desired: Json, refusal: str) -> tuple[str, str] | None:
    """Its kind and name. To a server-side apply, the server says that the binding is what it cannot find."""
    if desired["kind"].endswith("RoleBinding") and re.fullmatch(r'(cluster)?role\S+ ".*" not found', refusal):
        return dig(desired, "roleRef", "kind"), dig(desired, "roleRef", "name")
    return None


def definition(desired: Json, others: Iterable[Json]) -> Ref | None:
    """The CRD of the object's kind."""
    kind = (desired["apiVersion"].rpartition("/")[0], desired["kind"])
    crds = (other for other in others if other["kind"] == "CustomResourceDefinition")
    return next(
        (Ref.of(crd) for crd in crds if kind == (dig(crd, "spec", "group"), dig(crd, "spec", "names", "kind"))), None
    )


def matters(before: Json | None, after: Json) -> bool:
    """Whether this change of an object can alter how the server judges others."""
    if after["kind"] == "CustomResourceDefinition":
        return before is None or before["spec"] != after["spec"]
    return after["kind"] in _REFUSALS
