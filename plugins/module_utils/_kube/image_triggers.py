"""OpenShift's image triggers, by which an image stream sets a container's image. Pure functions."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from .objects import Json, dig

IMAGE_TRIGGERS = "image.openshift.io/triggers"
_FIELD_PATH = re.compile(r'(initContainers|containers)\[(?:(\d+)|\?\(@\.name==\s*"([^"]+)"\))\]')


class ImageTrigger(NamedTuple):
    source: Json  # the entry's `from`
    container: Json | None  # within the workload; None if the field path leads to none


def image_triggers(workload: Json, annotation: str | None) -> list[ImageTrigger]:
    """Those that are not paused. Raises ValueError if the annotation is no list of triggers."""
    try:
        return [
            ImageTrigger(entry.get("from") or {}, _container(workload, entry["fieldPath"]))
            for entry in json.loads(annotation or "[]")
            if entry.get("paused") in (None, False, "false")
        ]
    except (TypeError, KeyError, AttributeError) as error:
        raise ValueError("not a list of image triggers") from error


def _container(workload: Json, field_path: str) -> Json | None:
    if not (match := _FIELD_PATH.search(field_path)):
        return None
    containers = enumerate(dig(workload, "spec", "template", "spec", match[1]) or ())
    return next((each for index, each in containers if str(index) == match[2] or each["name"] == match[3]), None)
