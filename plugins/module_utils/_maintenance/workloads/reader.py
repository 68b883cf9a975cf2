"""Reads which workload a pod belongs to, and that workload's pods."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from ..._kube.client import ApiError, Client
from ..._kube.objects import Json, Ref, dig, selector_text
from ..pods import must_be_evicted
from .model import Workload, claim_names, keeps_running, owner_of

# These hold one revision's pods for a Deployment, a DeploymentConfig or the like.
REVISION_KINDS = ("ReplicaSet", "ReplicationController")
# Of these it is certain that `spec.replicas` counts the pods of `spec.selector`.
BUILT_IN_GROUPS = ("v1", "apps", "extensions", "apps.openshift.io")


def is_built_in(ref: Ref) -> bool:
    return ref.api_version.partition("/")[0] in BUILT_IN_GROUPS


class WorkloadReader:
    """Pods and replicas are read anew each time. Owners and volumes, which do not change, are read once."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._known: dict[Ref, Json | None] = {}

    def workload_of(self, pod: Json) -> Ref | None:
        owner = owner_of(pod) if must_be_evicted(pod) and keeps_running(pod) else None
        revision = self._once(owner) if owner and owner.kind in REVISION_KINDS else None
        ref = (revision and owner_of(revision)) or owner
        # Old servers name these groups in owner references, and new ones do not serve them.
        is_old = ref and ref.api_version.startswith(("extensions/", "apps/v1beta"))
        return ref._replace(api_version="apps/v1") if ref and is_old else ref

    def read(self, ref: Ref) -> Workload:
        obj = self._get(ref)
        selector = dig(obj, "spec", "selector") if is_built_in(ref) else None
        # A ReplicationController's selector is its labels alone.
        is_plain = selector and not selector.keys() & {"matchLabels", "matchExpressions"}
        labels = selector_text({"matchLabels": selector} if is_plain else selector or {})
        pods = self._client.list("v1", "Pod", ref.namespace, labels or None)
        return _workload(ref, obj, [pod for pod in pods if self.workload_of(pod) == ref])

    def with_volumes(self, workload: Workload) -> Workload:
        claims = {}
        for name in {name for pod in workload.pods for name in claim_names(pod)}:
            claim = self._once(Ref("v1", "PersistentVolumeClaim", name, workload.ref.namespace))
            if bound := dig(claim, "spec", "volumeName"):
                claims[name] = self._once(Ref("v1", "PersistentVolume", bound)) or {}
        return replace(workload, claims=claims)

    def _once(self, ref: Ref) -> Json | None:
        if ref not in self._known:
            self._known[ref] = self._get(ref)
        return self._known[ref]

    def _get(self, ref: Ref) -> Json | None:
        """Empty for an operator's kind that cannot be read: its pods then tell all that is known."""
        try:
            return self._client.get(ref) if self._client.serves(ref.api_version, ref.kind) else {}
        except ApiError as error:
            if is_built_in(ref) or error.status == 0:
                raise
            return {}


class _ClusterWorkloads(WorkloadReader):
    """All workloads at once, with one list for each kind."""

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._kinds: dict[tuple[str, str], dict[Ref, Json]] = {}

    def of(self, pods: Iterable[Json]) -> list[Workload]:
        members = defaultdict(list)
        for pod in pods:
            if ref := self.workload_of(pod):
                members[ref].append(pod)
        return [self.with_volumes(_workload(ref, self._once(ref), own)) for ref, own in members.items()]

    def _get(self, ref: Ref) -> Json | None:
        kind = (ref.api_version, ref.kind)
        if not (is_built_in(ref) and self._client.serves(*kind)):
            return {}
        if kind not in self._kinds:
            self._kinds[kind] = {Ref.of(obj): obj for obj in self._client.snapshot(*kind, None, {}, _trimmed)[0]}
        return self._kinds[kind].get(ref)


def read_all(client: Client) -> tuple[list[Json], list[Workload], list[Json]]:
    """The cluster's pods, workloads and Nodes."""
    pods = client.snapshot("v1", "Pod", None, {}, _trimmed)[0]
    return pods, _ClusterWorkloads(client).of(pods), client.list("v1", "Node")


def _trimmed(obj: Json) -> Json:
    """Without the largest parts, which no plan needs."""
    metadata = {**obj["metadata"], "managedFields": None}
    return {**obj, "metadata": metadata, "spec": {**(obj.get("spec") or {}), "template": None, "containers": None}}


def _workload(ref: Ref, obj: Json | None, pods: list[Json]) -> Workload:
    is_gone = obj is None or bool(dig(obj, "metadata", "deletionTimestamp"))
    replicas = dig(obj, "spec", "replicas")
    # An operator's own kind may count other things, but tells when it was scaled down.
    counts = isinstance(replicas, int) and (is_built_in(ref) or replicas <= len(pods))
    return Workload(ref, pods, replicas if counts else None, is_gone, dig(obj, "metadata", "generation"))
