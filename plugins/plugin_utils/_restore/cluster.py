"""What a restore reads from the API: what would be lost, if it answers, and at the end whether the restore holds."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._kube.client import Client
from ...module_utils._kube.objects import Json, Ref, epoch
from ...module_utils._maintenance.lock import LOCK
from ...module_utils._maintenance.pods import few
from .._upgrade.cluster import read_nodes
from . import verdict
from .plan import Plan

LISTED = {
    "v1": ("Namespace", "Node", "PersistentVolume", "PersistentVolumeClaim", "Secret", "ConfigMap", "Service"),
    "apps/v1": ("Deployment", "StatefulSet", "DaemonSet"),
    "batch/v1": ("CronJob", "Job"),
    "apiextensions.k8s.io/v1": ("CustomResourceDefinition",),
}


def static_pods(client: Client) -> list[Json]:
    return client.list("v1", "Pod", "kube-system", "tier=control-plane")


def lacking(client: Client, plan: Plan) -> list[str]:
    leases = client.list("coordination.k8s.io/v1", "Lease", "kube-system")
    return list(verdict.of_control_plane(plan, read_nodes(client), static_pods(client), leases))


def written_since(client: Client, moment: float) -> Iterator[str]:
    """Only names are kept."""
    for api_version, kinds in LISTED.items():
        for kind in kinds:
            found = client.snapshot(api_version, kind, None, {}, lambda obj: (Ref.of(obj), _fate(obj, moment)))[0]
            for fate in ("created", "changed"):
                refs = [ref for ref, own in found if own == fate and ref != LOCK]
                if names := [f"{ref.namespace}/{ref.name}" if ref.namespace else ref.name for ref in refs]:
                    yield f"{kind} {fate} since: {few(names)}"


def _fate(obj: Json, moment: float) -> str:
    metadata = obj["metadata"]
    if epoch(metadata.get("creationTimestamp")) > moment:
        return "created"
    writes = [each for each in metadata.get("managedFields") or () if each.get("subresource") != "status"]
    return "changed" if any(epoch(each.get("time")) > moment for each in writes) else ""
