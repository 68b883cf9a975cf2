"""What a DaemonSet object says, and the marks that a rollout puts on it. Pure functions."""

from __future__ import annotations

import copy
from typing import Any

from ...._kube.image_triggers import IMAGE_TRIGGERS, image_triggers
from ...._kube.objects import Json, Ref, annotation, dig, merge_patch, selects
from ...options import Amount
from ..references import containers

API_VERSION, KIND = "apps/v1", "DaemonSet"

FINGERPRINT = "upkeep.cluster/fingerprint"
HELD = "upkeep.cluster/held-strategy"  # the user's strategy, while we keep the DaemonSet OnDelete
REPLACE = "upkeep.cluster/replace"
ROLLED_AT = "upkeep.cluster/rolled-at"  # on the pod template: makes a new revision of a config change
TEMPLATE_GENERATION = "deprecated.daemonset.template.generation"

PLACEMENT_FIELDS = ("nodeName", "nodeSelector", "affinity", "tolerations")
ON_DELETE, ROLLING_UPDATE = "OnDelete", "RollingUpdate"


def ref(namespace: str | None, name: str) -> Ref:
    return Ref(API_VERSION, KIND, name, namespace)


def is_daemonset(obj: Json) -> bool:
    return (obj["apiVersion"], obj["kind"]) == (API_VERSION, KIND)


def template(daemonset: Json) -> Json:
    result: Json = daemonset["spec"]["template"]
    return result


def comparable(value: Any) -> Any:
    """Without each `creationTimestamp: null`, which Kubernetes puts into a template until 1.33 and not from 1.34."""
    if isinstance(value, list):
        return [comparable(item) for item in value]
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items() if (key, item) != ("creationTimestamp", None)}
    return value


def has_template(daemonset: Json, wanted: Json) -> bool:
    return bool(comparable(template(daemonset)) == comparable(wanted))


def pod_spec(daemonset: Json) -> Json:
    result: Json = template(daemonset)["spec"]
    return result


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


def marked(daemonset: Json, fingerprint: str | None, rolled_at: str | None) -> Json:
    marks: Json = {}
    if fingerprint or annotation(daemonset, FINGERPRINT):
        marks["metadata"] = {"annotations": {FINGERPRINT: fingerprint}}
    if rolled_at:
        marks["spec"] = {"template": {"metadata": {"annotations": {ROLLED_AT: rolled_at}}}}
    result: Json = merge_patch(daemonset, marks)
    return result


def completed(manifest: Json, live: Json | None) -> Json:
    """A manifest with what must carry over from the live object."""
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
    keep_triggered_images(desired, live)
    return marked(desired, annotation(live, FINGERPRINT), rolled_at(live))


def rolled_at(daemonset: Json) -> str | None:
    return annotation(template(daemonset), ROLLED_AT)


def images(daemonset: Json) -> dict[str, str | None]:
    return {container["name"]: container.get("image") for container in containers(pod_spec(daemonset))}


def keep_triggered_images(desired: Json, live: Json) -> None:
    triggers = annotation(desired, IMAGE_TRIGGERS) or annotation(live, IMAGE_TRIGGERS)
    for container in _triggered_containers(desired, triggers):
        container["image"] = images(live).get(container["name"]) or container.get("image")


def _triggered_containers(daemonset: Json, triggers: str | None) -> list[Json]:
    """The containers whose image an OpenShift image trigger sets."""
    try:
        return [trigger.container for trigger in image_triggers(daemonset, triggers) if trigger.container]
    except ValueError:
        return []  # OpenShift ignores such an annotation too


def untriggered_template(daemonset: Json) -> Json:
    """The pod template without the images that are not ours to set."""
    blanked = copy.deepcopy({"spec": {"template": template(daemonset)}})
    for container in _triggered_containers(blanked, annotation(daemonset, IMAGE_TRIGGERS)):
        container["image"] = ""
    return template(blanked)


def template_changes(before: Json, after: Json) -> list[str]:
    """What a new pod template changes, in words. Only images are quoted: other values may be secret."""
    old_images = images(before)
    changes, rest = [], copy.deepcopy(after)
    for container in containers(pod_spec(rest)):
        old, new = old_images.get(container["name"]), container.get("image")
        if old and old != new:
            changes.append(f'image of container "{container["name"]}" changed from {old} to {new}')
            container["image"] = old
    if not has_template(marked(before, None, "-"), template(marked(rest, None, "-"))):
        changes.append("the pod template changed")
    return changes
