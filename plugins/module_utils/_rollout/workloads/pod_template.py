"""A workload's pod template, and the marks that a rollout puts on any kind. Pure functions."""

from __future__ import annotations

import copy
from typing import Any

from ..._kube.image_triggers import IMAGE_TRIGGERS, image_triggers
from ..._kube.objects import RESTARTED_AT, Json, annotation, merge_patch
from ..._pods.references import containers

FINGERPRINT = "upkeep.cluster/fingerprint"
ROLLED_AT = "upkeep.cluster/rolled-at"  # on the pod template: makes a new revision of a config change


def template(workload: Json) -> Json:
    result: Json = workload["spec"]["template"]
    return result


def comparable(value: Any) -> Any:
    """Without each `creationTimestamp: null`, which Kubernetes puts into a template until 1.33 and not from 1.34."""
    if isinstance(value, list):
        return [comparable(item) for item in value]
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items() if (key, item) != ("creationTimestamp", None)}
    return value


def has_template(workload: Json, wanted: Json) -> bool:
    return bool(comparable(template(workload)) == comparable(wanted))


def with_template(workload: Json, wanted: Json) -> Json:
    return {**workload, "spec": {**workload["spec"], "template": wanted}}


def pod_spec(workload: Json) -> Json:
    result: Json = template(workload)["spec"]
    return result


def marked(workload: Json, fingerprint: str | None, rolled_at: str | None) -> Json:
    marks: Json = {}
    if fingerprint or annotation(workload, FINGERPRINT):
        marks["metadata"] = {"annotations": {FINGERPRINT: fingerprint}}
    if rolled_at:
        marks["spec"] = {"template": {"metadata": {"annotations": {ROLLED_AT: rolled_at}}}}
    result: Json = merge_patch(workload, marks)
    return result


def restarted(workload: Json, at: str) -> Json:
    result: Json = merge_patch(workload, {"spec": {"template": {"metadata": {"annotations": {RESTARTED_AT: at}}}}})
    return result


def restarted_at(workload: Json) -> str | None:
    return annotation(template(workload), RESTARTED_AT)


def rolled_at(workload: Json) -> str | None:
    return annotation(template(workload), ROLLED_AT)


def images(workload: Json) -> dict[str, str | None]:
    return {container["name"]: container.get("image") for container in containers(pod_spec(workload))}


def with_triggered_images(manifest: Json, live: Json) -> Json:
    desired = copy.deepcopy(manifest)
    triggers = annotation(desired, IMAGE_TRIGGERS) or annotation(live, IMAGE_TRIGGERS)
    for container in _triggered_containers(desired, triggers):
        container["image"] = images(live).get(container["name"]) or container.get("image")
    return desired


def _triggered_containers(workload: Json, triggers: str | None) -> list[Json]:
    """The containers whose image an OpenShift image trigger sets."""
    try:
        return [trigger.container for trigger in image_triggers(workload, triggers) if trigger.container]
    except ValueError:
        return []  # OpenShift ignores such an annotation too


def untriggered_template(workload: Json) -> Json:
    """The pod template without the images that are not ours to set."""
    blanked = copy.deepcopy({"spec": {"template": template(workload)}})
    for container in _triggered_containers(blanked, annotation(workload, IMAGE_TRIGGERS)):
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
