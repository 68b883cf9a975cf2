"""What a container wrote is shown only if the values that it had are known. Pure functions."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ...._pods.pod import Pod
from ...._pods.quoted_output import event_shown, pod_shown, withheld
from ...._pods.references import is_secret
from ..fingerprint import reloads_in_place, uses
from .snapshot import Snapshot


def shown(snapshot: Snapshot, pod: Pod, text: str) -> str:
    """The text, or why it is withheld. The snapshot's inputs must have been read."""
    doubt = text and _doubt(snapshot, pod)
    return withheld(doubt) if doubt else text


def fit_to_show(snapshot: Snapshot) -> Snapshot:
    by_uid = {pod.uid: pod for pod in snapshot.pods}
    pods = [pod_shown(pod, partial(shown, snapshot, pod)) for pod in snapshot.pods]
    events = [
        event_shown(event, partial(shown, snapshot, pod)) if (pod := by_uid.get(event.subject)) else event
        for event in snapshot.events
    ]
    return replace(snapshot, pods=pods, events=events)


def _doubt(snapshot: Snapshot, pod: Pod) -> str | None:
    optional = {use.ref: use.optional for use in (uses(snapshot.live) if snapshot.live else ()) if is_secret(use.ref)}
    secrets = dict.fromkeys([*pod.secrets, *optional])
    if secrets and (pod.stale_config or pod in snapshot.old_pods):
        return "the pod started with earlier config"
    for ref in secrets:
        if ref not in snapshot.inputs:
            return f"{ref} may not be read"
        if snapshot.inputs[ref] is None and not optional.get(ref):
            return f"{ref} is gone"
        if ref in snapshot.lacking(pod) or reloads_in_place(snapshot.inputs[ref]):
            return f"{ref} may have changed since the pod started"
    return None
