"""OpenShift's own DaemonSets get their image from an image stream tag, so the tag is what an upgrade changes."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from ...module_utils._errors import UpkeepError
from ...module_utils._kube.objects import Json, Ref, annotation

TRIGGERS = "image.openshift.io/triggers"


class Trigger(NamedTuple):
    stream: Ref
    tag: str
    container: str


def triggers_of(daemonset: Json) -> list[Trigger]:
    """Those that are in force."""
    try:
        entries = json.loads(annotation(daemonset, TRIGGERS) or "[]")
        return [_trigger(entry, daemonset) for entry in entries if entry.get("paused") not in (True, "true")]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise UpkeepError(f"{Ref.of(daemonset)}: the annotation {TRIGGERS} is not a list of image triggers.") from None


def _trigger(entry: Json, daemonset: Json) -> Trigger:
    stream, _, tag = entry["from"]["name"].partition(":")
    namespace = entry["from"].get("namespace") or daemonset["metadata"]["namespace"]
    field, name, index = re.findall(r'(\w+)\[(?:\?\(@\.name=="(.+)"\)|(\d+))\]', entry["fieldPath"])[0]
    container = name or daemonset["spec"]["template"]["spec"][field][int(index)]["name"]
    return Trigger(Ref("image.openshift.io/v1", "ImageStream", stream, namespace), tag or "latest", container)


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
    observed = daemonset.get("status", {}).get("observedGeneration", 0) >= daemonset["metadata"]["generation"]
    return observed and all(one["image"] == image for one in containers if one["name"] in triggered)
