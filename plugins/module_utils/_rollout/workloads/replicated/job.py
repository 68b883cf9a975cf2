"""The Job as a kind of workload. Pure."""

from __future__ import annotations

from ...._kube.objects import Json, dig, merge_patch
from ...._kube.status import condition, holds
from ...._pods.pod import Pod
from ...options import Options
from .. import pod_template
from .kind import Replicated
from .snapshot import Snapshot

_GENERATED = dict.fromkeys(
    f"{prefix}{name}" for prefix in ("", "batch.kubernetes.io/") for name in ("controller-uid", "job-name")
)
_IMMUTABLE = ("completions", "completionMode", "podFailurePolicy", "backoffLimitPerIndex", "successPolicy", "managedBy")


class Job(Replicated):
    api_version, kind = "batch/v1", "Job"
    shared_fields = ("suspend", "parallelism")
    runs_to_end = True

    def at_rest(self, obj: Json) -> Json:
        if obj["spec"].get("manualSelector"):
            return obj
        # A Job without labels gets those of its template.
        is_defaulted = "controller-uid" in (dig(obj, "metadata", "labels") or ())
        copied = dict.fromkeys(dig(obj, "spec", "template", "metadata", "labels") or ())
        metadata = {"labels": {**copied, **_GENERATED}} if is_defaulted else {}
        spec = {"selector": None, "template": {"metadata": {"labels": _GENERATED}}}
        result: Json = merge_patch(obj, {"metadata": metadata, "spec": spec})
        return result

    def restored(self, before: Json, live: Json) -> Json:
        if self.is_replaced(live, before):
            return self.at_rest(before)
        return {**before, "spec": {**before["spec"], **{name: live["spec"][name] for name in ("selector", "template")}}}

    def is_replaced(self, live: Json, after: Json) -> bool:
        live_at_rest, after = self.at_rest(live), self.at_rest(after)
        is_changed = any(live["spec"].get(name) != after["spec"].get(name) for name in _IMMUTABLE)
        is_same = pod_template.has_template(live_at_rest, pod_template.template(after)) and not is_changed
        return not is_same

    def has_given_up(self, live: Json) -> bool:
        return holds(live, "Failed")

    def is_observed(self, snapshot: Snapshot) -> bool:
        return True

    def refusal(self, live: Json, after: Json, *, staged: bool) -> str | None:
        return None

    def is_staged(self, manifest: Json, options: Options) -> bool:
        return bool(manifest["spec"].get("suspend"))

    def current_pods(self, snapshot: Snapshot) -> list[Pod]:
        return [pod for pod in snapshot.pods if pod.grace is None]

    def why_stale(self, snapshot: Snapshot) -> str | None:
        return "it is suspended" if snapshot.spec.get("suspend") and not is_complete(snapshot.live) else None

    def failure(self, snapshot: Snapshot, *, staged: bool) -> str | None:
        for name in ("Failed", "FailureTarget"):
            if holds(snapshot.live, name):
                found = condition(snapshot.live, name)
                return f"it has failed ({found.get('reason')}: {found.get('message', '')})"
        return None

    def wanted(self, snapshot: Snapshot) -> int:
        return int(snapshot.spec.get("completions") or 1)

    def available(self, snapshot: Snapshot) -> int:
        return self.wanted(snapshot) if is_complete(snapshot.live) else int(snapshot.status.get("succeeded", 0))

    def unfinished(self, snapshot: Snapshot, *, staged: bool = False, tolerated: int = 0) -> str | None:
        if snapshot.live is None:
            return "it does not exist"
        if is_complete(snapshot.live) or staged or tolerated:
            return None
        return self.failure(snapshot, staged=staged) or self.why_stale(snapshot) or "it has not finished"

    def next_to_delete(self, snapshot: Snapshot, *, staged: bool) -> Pod | None:
        return None


def is_complete(job: Json | None) -> bool:
    return holds(job, "Complete")


def expires(obj: Json | None) -> bool:
    """Whether it is a Job that the cluster removes once it has finished."""
    return dig(obj, "kind") == Job.kind and dig(obj, "spec", "ttlSecondsAfterFinished") is not None
