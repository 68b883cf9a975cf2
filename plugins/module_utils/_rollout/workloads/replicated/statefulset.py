"""The StatefulSet as a kind of workload. Pure."""

from __future__ import annotations

from ...._annotations import REPLACE
from ...._kube.merge import is_equivalent
from ...._kube.objects import Json, Ref, annotation, differences, dig
from ...._pods.pod import Pod
from ...._text import count
from ...options import Options
from ..daemonset.spec import ON_DELETE
from .kind import Replicated
from .snapshot import Snapshot


class StatefulSet(Replicated):
    api_version, kind = "apps/v1", "StatefulSet"
    shared_fields = ("replicas",)

    def refusal(self, live: Json, after: Json, *, staged: bool) -> str | None:
        if any(not is_equivalent(each) for each in differences(_claims(after), _claims(live))):
            ref = Ref.of(live)
            return (
                "would change its volumeClaimTemplates, which Kubernetes forbids. Keep the old ones, or run "
                f"`kubectl -n {ref.namespace} delete statefulset {ref.name} --cascade=orphan` and then this task: "
                "its pods and claims stay. Claims that exist keep their size until you edit each one"
            )
        return super().refusal(live, after, staged=staged)

    def is_staged(self, manifest: Json, options: Options) -> bool:
        leaves_pods = options.strategy == "stage" or options.nodes or annotation(manifest, REPLACE) == "drained"
        return _is_on_delete(manifest["spec"]) and bool(leaves_pods)

    def current_pods(self, snapshot: Snapshot) -> list[Pod]:
        return [pod for pod in snapshot.running if pod.revision == snapshot.status.get("updateRevision")]

    def pods_to_replace(self, snapshot: Snapshot, *, staged: bool) -> list[Pod]:
        first = _start(snapshot.spec) + _partition(snapshot.spec)
        return [pod for pod in super().pods_to_replace(snapshot, staged=staged) if _ordinal(pod) >= first]

    def why_stale(self, snapshot: Snapshot) -> str | None:
        old, partition = count(len(snapshot.old_pods), "pod"), _partition(snapshot.spec)
        if snapshot.old_pods and _is_on_delete(snapshot.spec):
            return f"it is OnDelete, with {old} of an old revision"
        return (
            f"its partition of {partition} keeps {old} on an old revision" if partition and snapshot.old_pods else None
        )

    def unfinished(self, snapshot: Snapshot, *, staged: bool = False, tolerated: int = 0) -> str | None:
        """Scaling down goes one pod at a time too."""
        surplus = len(snapshot.running) - self.wanted(snapshot)
        unfinished = super().unfinished(snapshot, staged=staged, tolerated=tolerated)
        return unfinished or (f"it has {count(surplus, 'pod')} too many" if surplus > 0 else None)

    def next_to_delete(self, snapshot: Snapshot, *, staged: bool) -> Pod | None:
        """The controller waits for an unready pod for ever, whatever the template has become."""
        old = sorted(self.pods_to_replace(snapshot, staged=staged), key=_ordinal)
        if not old:
            return super().next_to_delete(snapshot, staged=staged)
        if snapshot.stopping or any(not (pod.ready or pod.stale_config) for pod in snapshot.current_pods):
            return None
        if stuck := next((pod for pod in old if not (pod.ready or pod.cut_off)), None):
            below = sum(_ordinal(pod) < _ordinal(stuck) for pod in snapshot.running)
            return stuck if below == _ordinal(stuck) - _start(snapshot.spec) else None
        if _is_on_delete(snapshot.spec) and self.available(snapshot) >= self.wanted(snapshot):
            return old[-1]
        return super().next_to_delete(snapshot, staged=staged)


def deletes_claims(obj: Json) -> bool:
    """Whether its claims go when it does."""
    return bool(dig(obj, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete" and _claims(obj))


def _claims(obj: Json) -> list[Json]:
    templates = obj["spec"].get("volumeClaimTemplates") or ()
    return [{"metadata": each.get("metadata"), "spec": each.get("spec")} for each in templates]


def _is_on_delete(spec: Json) -> bool:
    return bool(dig(spec, "updateStrategy", "type") == ON_DELETE)


def _partition(spec: Json) -> int:
    return 0 if _is_on_delete(spec) else dig(spec, "updateStrategy", "rollingUpdate", "partition") or 0


def _start(spec: Json) -> int:
    return dig(spec, "ordinals", "start") or 0


def _ordinal(pod: Pod) -> int:
    return int(pod.name.rpartition("-")[2])
