"""What a DaemonSet object says, and the marks that a rollout puts on it. Pure functions."""

from __future__ import annotations

import copy

from ...._annotations import REPLACE
from ...._kube.objects import Json, Ref, annotation, dig, merge_patch, selects
from ...options import Amount

API_VERSION, KIND = "apps/v1", "DaemonSet"

HELD = "upkeep.cluster/held-strategy"  # the user's strategy, while we keep the DaemonSet OnDelete
PAUSED = "upkeep.cluster/paused"
TEMPLATE_GENERATION = "deprecated.daemonset.template.generation"

PLACEMENT_FIELDS = ("nodeName", "nodeSelector", "affinity", "tolerations")
ON_DELETE, ROLLING_UPDATE = "OnDelete", "RollingUpdate"


def ref(namespace: str | None, name: str) -> Ref:
    return Ref(API_VERSION, KIND, name, namespace)


def is_daemonset_ref(ref: Ref) -> bool:
    return (ref.api_version, ref.kind) == (API_VERSION, KIND)


def is_daemonset(obj: Json) -> bool:
    return (obj["apiVersion"], obj["kind"]) == (API_VERSION, KIND)


def was_held(daemonset: Json | None) -> bool:
    """Whether a run has yet to give the strategy back. Someone else may have done so meanwhile."""
    return annotation(daemonset, HELD) is not None


def is_held(daemonset: Json | None) -> bool:
    return was_held(daemonset) and not rolls_itself(daemonset)


def rolls_itself(daemonset: Json | None) -> bool:
    return bool(dig(daemonset, "spec", "updateStrategy", "type") != ON_DELETE)


def strategy(daemonset: Json) -> str:
    """The user's strategy, also while it is held."""
    return annotation(daemonset, HELD) or dig(daemonset, "spec", "updateStrategy", "type") or ROLLING_UPDATE


def is_overtaken(read: Json, written: Json) -> bool:
    """Whether the spec changed between a read and the answer to our next write."""
    return bool(written["metadata"]["generation"] > read["metadata"]["generation"] + 1)


def available(daemonset: Json | None) -> int:
    """The pods that have been ready for minReadySeconds. The controller does not judge those that are misplaced."""
    return sum(dig(daemonset, "status", field) or 0 for field in ("numberAvailable", "numberMisscheduled"))


def surges(daemonset: Json) -> bool:
    surge = dig(daemonset, "spec", "updateStrategy", "rollingUpdate", "maxSurge")
    return strategy(daemonset) == ROLLING_UPDATE and surge not in (None, 0, "0%")


def unavailability_limit(daemonset: Json) -> Amount:
    limit = dig(daemonset, "spec", "updateStrategy", "rollingUpdate", "maxUnavailable")
    if strategy(daemonset) == ON_DELETE or limit in (None, 0, "0%"):
        return Amount(1)
    return Amount.parse(limit, "maxUnavailable")


def is_drain_only(daemonset: Json) -> bool:
    return strategy(daemonset) == ON_DELETE and cuts_off_node(daemonset)


def cuts_off_node(daemonset: Json) -> bool:
    """Whether replacing a pod takes away its node's network or storage."""
    metadata = daemonset["metadata"]
    labels = {**(metadata.get("labels") or {}), **(dig(daemonset, "spec", "template", "metadata", "labels") or {})}
    return (
        annotation(daemonset, REPLACE) == "drained"
        or (metadata.get("namespace") == "openshift-sdn" and metadata["name"] in ("sdn", "ovs"))
        or "glusterfs" in labels
    )


def held(daemonset: Json) -> Json:
    """Under OnDelete the controller replaces nothing, so a bad template cannot spread, even if we are killed."""
    if strategy(daemonset) == ON_DELETE:
        return daemonset
    marks = {"metadata": {"annotations": {HELD: strategy(daemonset)}}, "spec": {"updateStrategy": {"type": ON_DELETE}}}
    result: Json = merge_patch(daemonset, marks)
    return result


def released(daemonset: Json, to: str | None = None) -> Json:
    if not was_held(daemonset):
        return daemonset
    marks = {"metadata": {"annotations": {HELD: None}}, "spec": {"updateStrategy": {"type": to or strategy(daemonset)}}}
    result: Json = merge_patch(daemonset, marks)
    return result


def unpaused(daemonset: Json) -> Json:
    if annotation(daemonset, PAUSED) is None:
        return daemonset
    result: Json = merge_patch(daemonset, {"metadata": {"annotations": {PAUSED: None}}})
    return result


def completed(manifest: Json, live: Json | None) -> Json:
    """A manifest with the selector and the strategy that it leaves to the live object."""
    desired = copy.deepcopy(manifest)
    spec, labels = desired["spec"], dig(desired, "spec", "template", "metadata", "labels") or {}
    if "selector" not in spec:  # extensions/v1beta1 took it from the labels, once
        spec["selector"] = (
            live["spec"]["selector"] if live and selects(live["spec"]["selector"], labels) else {"matchLabels": labels}
        )
    if live is None:
        return desired
    if not dig(spec, "updateStrategy", "type") and (strategy(live) == ROLLING_UPDATE or is_drain_only(live)):
        spec.setdefault("updateStrategy", {})["type"] = strategy(live)
    return desired
