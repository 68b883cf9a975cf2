"""Reads that both a rollout and k8s_daemonset_info need."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from .._errors import UpkeepError
from .._kube.client import ApiError, Client
from .._kube.lists import RecentLists, Source
from .._kube.objects import Json, Ref, dig, selector_text
from .._pods import placement
from .._pods.pod import Event, Node, Pod
from .._pods.references import is_secret
from .journal import names
from .options import Selection
from .output.redaction import Secrets
from .workloads.consumed import ConsumedConfig
from .workloads.daemonset import spec as ds
from .workloads.daemonset.container_output import ContainerOutput
from .workloads.daemonset.snapshot import Snapshot
from .workloads.kinds import is_replicated, replicated_kind
from .workloads.replicated import snapshot as replicated
from .workloads.replicated.snapshot import ReplicaSet

Result = TypeVar("Result")

NODES = Source("v1", "Node", keep=Node.of)
NO_NODES = (
    "This user may not read nodes. A node is taken to be down if its pod was marked unready from outside, "
    "and the DaemonSet's status is trusted for how many nodes should run a pod."
)


def pods_of(workload: Json) -> Source:
    selector = selector_text(workload["spec"]["selector"])
    return Source("v1", "Pod", workload["metadata"]["namespace"], selector, keep=Pod.of)


def replica_sets_in(namespace: str | None) -> Source:
    return Source("apps/v1", "ReplicaSet", namespace, keep=ReplicaSet.of)


def warnings_in(namespace: str | None) -> Source:
    return Source("v1", "Event", namespace, field_selector="type=Warning", keep=Event.of)


class Reader:
    def __init__(self, client: Client, warn: Callable[[str], None], release: Ref | None = None) -> None:
        self._client, self._warn, self._release = client, warn, release
        self._project_labels: dict[str, dict[str, str]] = {}
        self.secrets = Secrets()
        self.recent = RecentLists(client)

    def if_allowed(self, read: Callable[[], Result], otherwise: str | None = None) -> Result | None:
        try:
            return read()
        except ApiError as error:
            if error.status != 403:
                raise
        if otherwise:
            self._warn(otherwise)
        return None

    def list(self, source: Source) -> list[Result]:
        return self._client.snapshot(source.api_version, source.kind, source.namespace, source.query, source.keep)[0]

    @cached_property
    def nodes(self) -> tuple[Node, ...] | None:
        return self.if_allowed(lambda: tuple(self.recent.read(NODES).by_uid.values()), NO_NODES)

    def forget_nodes(self) -> None:
        """Unless `recent` has them."""
        self.__dict__.pop("nodes", None)

    def forget_lists(self) -> None:
        self.forget_nodes()
        self.recent.forget()

    def serves(self, ref: Ref) -> bool:
        return self._client.serves(ref.api_version, ref.kind)

    def get(self, ref: Ref) -> Json | None:
        obj = self._client.get(ref)
        self.secrets.note([obj])
        return obj

    def inputs(self, refs: Iterable[Ref]) -> dict[Ref, Json | None]:
        """Leaves out what this user may not read."""
        found = {}
        for ref in refs:
            warning = f"This user may not read {ref}, so a change in it goes unnoticed."
            if answer := self.if_allowed(lambda ref=ref: [self.get(ref)], warning):  # type: ignore[misc]
                found[ref] = answer[0]
        return found

    def key_owner(self, workload: Ref) -> Ref:
        """A DaemonSet keeps its own key, so that it can join and leave a release."""
        return self._release if self._release and is_replicated(workload) else workload

    def key(self, workload: Ref) -> bytes | None:
        secret = self.if_allowed(lambda: self._client.get(names.ref(names.KEY, self.key_owner(workload))))
        return base64.b64decode(dig(secret, "data", "key") or "") or None

    def revisions(self, daemonset: Json) -> Sequence[Json]:
        namespace, selector = daemonset["metadata"]["namespace"], selector_text(daemonset["spec"]["selector"])
        return self._client.list(ds.API_VERSION, "ControllerRevision", namespace, selector)

    def snapshot(self, daemonset: Json | None, inputs: Iterable[Ref] = (), *, shares_list: bool = False) -> Snapshot:
        if daemonset is None:
            return Snapshot(None, nodes=self.nodes)
        revisions, found = self.revisions(daemonset), self.inputs(inputs)
        key = self.key(Ref.of(daemonset)) if any(map(is_secret, found)) else None
        source, version = pods_of(daemonset), daemonset["metadata"].get("resourceVersion")
        pods = [*self.recent.read(source, version).by_uid.values()] if shares_list else self.list(source)
        snapshot = Snapshot(daemonset, revisions, pods, self.nodes, found, key)
        return ContainerOutput(self._client, self, Ref.of(daemonset)).snapshot(snapshot)

    def replicated(self, ref: Ref, live: Json | None, inputs: Iterable[Ref] = ()) -> replicated.Snapshot:
        kind, found = replicated_kind(ref), self.inputs(inputs)
        key = self.key(ref) if any(map(is_secret, found)) else None
        if live is None:
            return replicated.Snapshot(kind, None, inputs=found, key=key)
        replica_sets = self.replica_sets(live)
        snapshot = replicated.Snapshot.of(kind, live, self.list(pods_of(live)), replica_sets)
        return replace(snapshot, inputs=found, key=key)

    def replica_sets(self, workload: Json) -> Sequence[ReplicaSet]:
        """Those that it owns."""
        ref = Ref.of(workload)
        if not (is_replicated(ref) and replicated_kind(ref).has_replica_sets):
            return ()
        source = replica_sets_in(ref.namespace)._replace(label_selector=pods_of(workload).label_selector)
        found: Sequence[ReplicaSet] = self.list(source)
        return [each for each in found if each.owner == workload["metadata"]["uid"]]

    def workload(self, ref: Ref, inputs: Iterable[Ref] = ()) -> ConsumedConfig:
        live = self.get(ref)
        return self.replicated(ref, live, inputs) if is_replicated(ref) else self.snapshot(live, inputs)

    def project_labels(self, namespace: str) -> dict[str, str]:
        """Only OpenShift acts on the annotation, which manifests also carry to other clusters."""
        if namespace not in self._project_labels:
            labels = placement.project_labels(self.if_allowed(lambda: self.get(Ref("v1", "Namespace", namespace))))
            honoured = labels and self._client.serves("project.openshift.io/v1", "Project")
            self._project_labels[namespace] = labels if honoured else {}
        return self._project_labels[namespace]

    def daemonsets(self, selection: Selection) -> tuple[Json, ...]:
        by_name = f"metadata.name={selection.name}" if selection.name else None
        if selection.name and not all(part.isalnum() for part in selection.name.replace(".", "-").split("-") if part):
            raise UpkeepError(f"`name` is {selection.name!r}, which is no DaemonSet's name.")
        found = self._client.list(ds.API_VERSION, ds.KIND, selection.namespace, selection.label_selector, by_name)
        helper = names.label(names.PREPULL)
        found = [each for each in found if helper not in (each["metadata"].get("labels") or ())]
        return tuple(sorted(found, key=lambda each: (each["metadata"]["namespace"], each["metadata"]["name"])))
