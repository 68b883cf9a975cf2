"""Pulls new images on the nodes while the old pods still run, with a short-lived DaemonSet."""

from __future__ import annotations

from dataclasses import replace

from ...._kube.objects import Json, Ref, dig
from ...._pods.pod import Pod
from ...._pods.references import containers
from ...context import Context
from ...execution import removal
from ...journal import names
from ...journal.names import PREPULL
from ...options import ALL, Pace
from ...output import messages
from ...verdict import rows
from .. import pod_template
from ..common.errors import RolloutError
from .driver import goal_for
from .pacing import Pacer
from .watcher import RolloutWatcher

_PLACEMENT = ("nodeName", "nodeSelector", "tolerations", "hostNetwork")
_IDENTITY = ("serviceAccountName", "imagePullSecrets", "securityContext", "runtimeClassName")
# The runtime gets to these only after it has the image.
_PULLED = ("CreateContainerConfigError", "CreateContainerError", "RunContainerError", "CrashLoopBackOff")
_RESOURCES = {"cpu": "10m", "memory": "32Mi"}  # a quota demands some


def helper_for(before: Json | None, after: Json) -> Json | None:
    """Its command does not exist, so it needs no shell and runs nothing of the image."""
    spec, known = pod_template.pod_spec(after), pod_template.images(before).values() if before else ()
    fresh = {each["image"]: each for each in containers(spec) if each.get("image") not in (None, *known)}
    if not fresh:
        return None
    pullers = [
        {
            **{field: container[field] for field in ("imagePullPolicy", "securityContext") if field in container},
            "name": container["name"],
            "image": image,
            "command": ["/upkeep-prepull-runs-nothing"],
            "resources": {"requests": _RESOURCES, "limits": _RESOURCES},
        }
        for image, container in fresh.items()
    ]
    pod_spec = {field: spec[field] for field in (*_PLACEMENT, *_IDENTITY) if field in spec}
    if affinity := dig(spec, "affinity", "nodeAffinity"):
        pod_spec["affinity"] = {"nodeAffinity": affinity}
    pod_spec.update(containers=pullers, automountServiceAccountToken=False, terminationGracePeriodSeconds=1)
    labels = names.labels(PREPULL, Ref.of(after))
    template = {"metadata": {"labels": labels}, "spec": pod_spec}
    return names.new(PREPULL, Ref.of(after), spec={"selector": {"matchLabels": labels}, "template": template})


def as_pull(pod: Json) -> Pod:
    """A helper's pod counts as ready once it has all its images."""
    statuses = dig(pod, "status", "containerStatuses") or []
    lacking = [each for each in statuses if not _has_image(each)]
    seen = Pod.of({**pod, "status": {**(pod.get("status") or {}), "containerStatuses": lacking}})
    return seen._replace(ready=True, symptom=None) if statuses and not lacking else seen


def _has_image(status: Json) -> bool:
    has_run = dig(status, "state", "terminated") or dig(status, "lastState", "terminated")
    return bool(status.get("imageID") or has_run or dig(status, "state", "waiting", "reason") in _PULLED)


def pull(context: Context, before: Json | None, after: Json) -> None:
    helper = helper_for(before, after)
    if helper is None:
        return
    pace = context.options.pace
    pace = Pace(soak=0, max_failed_nodes=pace.max_failed_nodes, wait_timeout=pace.wait_timeout)
    try:
        with RolloutWatcher(context, helper, as_pull) as watcher:
            goal = replace(goal_for(context, helper), replace=False, restart=False)
            pacer = Pacer(watcher.settle(context.client.put(helper), goal), pace, ALL)
            watcher.drive(pacer)
    finally:
        removal.remove_prepull_helper(context, Ref.of(after))
    if pacer.failed:
        failed = {row["node"]: row for row in rows.rows(pacer.states) if row["outcome"] == "failed"}
        context.watched[Ref.of(after)].failures = failed
        raise RolloutError(f"the pre-pull failed, so no pod was stopped: {messages.failure_cause(pacer)}")
