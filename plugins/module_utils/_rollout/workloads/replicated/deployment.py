"""The Deployment as a kind of workload. Pure."""

from __future__ import annotations

from ...._kube.last_writer import someone_else
from ...._kube.objects import Json, Ref
from ...._kube.status import is_observed
from ...._pods.pod import Pod
from ...options import Options
from .. import pod_template
from .kind import Replicated
from .snapshot import Snapshot, template_digest


class Deployment(Replicated):
    api_version, kind = "apps/v1", "Deployment"
    shared_fields = ("replicas", "paused")
    has_replica_sets = True

    def refusal(self, live: Json, after: Json, *, staged: bool) -> str | None:
        is_rolled = not pod_template.has_template(live, pod_template.template(after))
        if is_rolled and after["spec"].get("paused") and not staged:
            return _paused(live)
        return super().refusal(live, after, staged=staged)

    def is_staged(self, manifest: Json, options: Options) -> bool:
        return bool(manifest["spec"].get("paused"))

    def current_pods(self, snapshot: Snapshot) -> list[Pod]:
        template = template_digest(snapshot.live or {})
        current = {each.uid for each in snapshot.replica_sets if each.template == template}
        return [pod for pod in snapshot.running if pod.owner in current]

    def why_stale(self, snapshot: Snapshot) -> str | None:
        is_behind = snapshot.old_pods or len(snapshot.running) < self.wanted(snapshot)
        return "it is paused" if snapshot.spec.get("paused") and is_behind else None

    def failure(self, snapshot: Snapshot, *, staged: bool) -> str | None:
        live = snapshot.live
        if live and is_observed(live) and snapshot.spec.get("paused") and snapshot.old_pods and not staged:
            return f"it {_paused(live)}"
        return None

    def unfinished(self, snapshot: Snapshot, *, staged: bool = False, tolerated: int = 0) -> str | None:
        """One that starts out paused gets no pods."""
        is_idle = staged and not snapshot.replica_sets
        return super().unfinished(snapshot, staged=staged, tolerated=self.wanted(snapshot) if is_idle else tolerated)


def _paused(live: Json) -> str:
    ref = Ref.of(live)
    return (
        f"was paused by {someone_else(live, 'spec', 'paused')}, so its old pods would stay. "
        f"Resume it with `kubectl -n {ref.namespace} rollout resume deployment/{ref.name}`"
    )
