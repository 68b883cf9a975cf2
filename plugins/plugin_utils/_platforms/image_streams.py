"""OpenShift's own DaemonSets get their image from an image stream tag, so the tag is what an upgrade changes."""

from __future__ import annotations

from typing import NamedTuple

from ...module_utils._errors import UpkeepError
from ...module_utils._kube.image_triggers import IMAGE_TRIGGERS, ImageTrigger, image_triggers
from ...module_utils._kube.objects import Json, Ref, annotation
from ...module_utils._kube.status import is_observed


class Trigger(NamedTuple):
    stream: Ref
    tag: str
    container: str


def triggers_of(daemonset: Json) -> list[Trigger]:
    """Those that are in force."""
    try:
        return [_trigger(each, daemonset) for each in image_triggers(daemonset, annotation(daemonset, IMAGE_TRIGGERS))]
    except (ValueError, LookupError, TypeError, AttributeError):
        message = f"{Ref.of(daemonset)}: the annotation {IMAGE_TRIGGERS} is not a list of image triggers."
        raise UpkeepError(message) from None


def _trigger(trigger: ImageTrigger, daemonset: Json) -> Trigger:
    stream, _, tag = trigger.source["name"].partition(":")
    namespace = trigger.source.get("namespace") or daemonset["metadata"]["namespace"]
    if trigger.container is None:
        raise LookupError("no such container")
    ref = Ref("image.openshift.io/v1", "ImageStream", stream, namespace)
    return Trigger(ref, tag or "latest", trigger.container["name"])


def retagged(stream: Json, tag: str, image: str) -> Json:
    """As a reference, the tag is the image's name itself, and OpenShift need not reach the registry."""
    tags = (stream.get("spec") or {}).get("tags") or []
    wanted = {"name": tag, "from": {"kind": "DockerImage", "name": image}, "reference": True}
    changed = [{**one, **wanted} if one["name"] == tag else one for one in tags]
    missing = [] if any(one["name"] == tag for one in tags) else [wanted]
    return {**stream, "spec": {**(stream.get("spec") or {}), "tags": changed + missing}}


def has_taken(daemonset: Json | None, image: str) -> bool:
    """Whether the triggers have fired, and the DaemonSet controller has seen the result."""
    if daemonset is None:
        return False
    spec, triggered = daemonset["spec"]["template"]["spec"], {trigger.container for trigger in triggers_of(daemonset)}
    containers = [*spec["containers"], *spec.get("initContainers", ())]
    return is_observed(daemonset) and all(one["image"] == image for one in containers if one["name"] in triggered)
