"""A selector cannot change, so the DaemonSet is replaced while its pods keep running."""

from __future__ import annotations

from ...._errors import UpkeepError
from ...._kube.client import concurrently
from ...._kube.objects import Json, Ref, controller_of, dig
from ...._kube.wait import wait_for
from ...._pods.pod import GENERATION_LABEL, HASH_LABEL
from ...context import Context
from ...planning.refusals import selector_changed
from .. import pod_template
from . import spec as ds


def is_needed(new: Json, live: Json | None) -> bool:
    """For a DaemonSet that has existed. If it is gone, a run may have been killed in the middle of this."""
    return live is None or selector_changed(new, live)


def hand_over(context: Context, new: Json) -> None:
    """Removes the old DaemonSet, if it is still there, and leaves its pods for the new one to adopt.

    In this order: a pod relabelled any sooner would be released, and get a twin.
    """
    client, ref = context.client, Ref.of(new)
    context.changed = True
    client.delete(ref, propagation="Orphan")
    if not wait_for(client, ref, lambda live: live is None, context.options.pace.wait_timeout):
        raise UpkeepError("the old DaemonSet did not go away. Is kube-controller-manager running?")
    selector = new["spec"]["selector"]
    keys = [*(selector.get("matchLabels") or ()), *(term["key"] for term in selector.get("matchExpressions") or ())]
    # A new DaemonSet counts its templates from 1 again, and would take a pod of the same number for current.
    labels = {
        **{key: dig(pod_template.template(new), "metadata", "labels", key) for key in keys},
        GENERATION_LABEL: None,
    }
    concurrently(lambda pod: client.patch(pod, {"metadata": {"labels": labels}}), _orphans(context, ref, "v1", "Pod"))
    concurrently(client.delete, _orphans(context, ref, ds.API_VERSION, "ControllerRevision"))


def _orphans(context: Context, daemonset: Ref, api_version: str, kind: str) -> list[Ref]:
    """Found by name, because they may carry either selector's labels."""

    def keep(obj: Json) -> Ref | None:
        metadata = obj["metadata"]
        made_for = metadata.get("generateName") or metadata["name"].removesuffix(metadata["labels"][HASH_LABEL])
        return Ref.of(obj) if made_for == f"{daemonset.name}-" and not controller_of(obj) else None

    found, _ = context.client.snapshot(api_version, kind, daemonset.namespace, {"labelSelector": HASH_LABEL}, keep)
    return [ref for ref in found if ref]
