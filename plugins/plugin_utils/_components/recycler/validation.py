"""Whether a file would start the controller manager, and whether its pod would empty a volume."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ....module_utils._errors import UpkeepError
from ..base.names import is_namespace_name
from .builtin import is_builtin
from .pod_file import JsonObject, decode
from .schema import pairs, undecodable

IDLE_PROGRAMS = ("true", "sleep", "echo", "pause", "ls")


class Review(NamedTuple):
    pod: Any
    fatal: list[str]  # the controller manager would exit
    useless: list[str]  # it would start, but leave volumes as they are
    doubts: list[str]


def review(text: str, name: str) -> Review:
    try:
        pod, has_more = decode(text, name)
    except UpkeepError as error:
        return Review(None, [str(error).rstrip(".")], [], [])
    if pod is None and has_more:
        return Review(None, ["its first document is empty, and no other is read. Remove the extra ---"], [], [])
    if fatal := _fatal(pod):
        return Review(pod, fatal, [], [])
    useless = [*_never_runs(pod), *_scrubs_nothing(pod["spec"])]
    doubts = [] if useless else list(_doubts(pod["spec"]))
    if has_more:
        doubts.append("only the first of its documents is used")
    return Review(pod, [], useless, doubts)


def require_usable(text: str, name: str) -> Review:
    found = review(text, name)
    if found.fatal:
        raise UpkeepError(f"The controller manager would exit at start on {name}: {'; '.join(found.fatal)}.")
    if found.useless:
        raise UpkeepError(f"No volume would be emptied by {name}: {'; '.join(found.useless)}.")
    return found


def _fatal(pod: Any) -> list[str]:
    if pod is None:
        return ["it is empty"]
    if not isinstance(pod, dict) or not _is_a_pod(pod):
        return ["it is not a Pod (apiVersion: v1, kind: Pod)"]
    known_good = not isinstance(pod, JsonObject) and any(is_builtin(pod, openshift) for openshift in (True, False))
    if not known_good and (wrong := list(undecodable(pod))[:10]):
        return wrong
    return [] if (pod.get("spec") or {}).get("volumes") else ["it has no volume"]


def _is_a_pod(pod: dict[str, Any]) -> bool:
    """These two keys alone count in any case, and may be left out."""
    for name, accepted in (("kind", ("", "Pod")), ("apiversion", ("", "v1", "/v1"))):
        values = [value for key, value in pairs(pod) if key.lower() == name and value is not None]
        if values and not (all(isinstance(value, str) for value in values) and values[-1] in accepted):
            return False
    return True


def _never_runs(pod: dict[str, Any]) -> Iterator[str]:
    namespace = (pod.get("metadata") or {}).get("namespace")
    if not is_namespace_name(namespace):
        yield "metadata.namespace must name a namespace, because the controller uses it as written"
    if pod["spec"].get("restartPolicy") not in ("Never", "OnFailure"):
        yield "spec.restartPolicy must be Never, or the pod never finishes"
    if not pod["spec"].get("containers"):
        yield "it has no container"
    if not all(container.get("name") and (container.get("image") or "").strip() for container in _all(pod["spec"])):
        yield "every container needs a name and an image"


def _all(spec: dict[str, Any]) -> list[dict[str, Any]]:
    return [container or {} for field in ("initContainers", "containers") for container in spec.get(field) or []]


def _scrubbers(spec: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    """The containers that can write to the whole first volume, each with where it has it."""
    volume = (spec["volumes"][0] or {}).get("name")
    return [
        (container, posixpath.normpath(mount["mountPath"]))
        for container in _all(spec)
        for mount in filter(None, container.get("volumeMounts") or [])
        if volume
        and mount.get("name") == volume
        and mount.get("mountPath")
        and not any(mount.get(field) for field in ("readOnly", "subPath", "subPathExpr"))
    ]


def _words(container: dict[str, Any]) -> list[str]:
    return [word or "" for field in ("command", "args") for word in container.get(field) or []]


def _names(container: dict[str, Any], path: str) -> bool:
    values = [(variable or {}).get("value") or "" for variable in container.get("env") or []]
    text = " ".join([*_words(container), *values, container.get("workingDir") or ""])
    return bool(re.search(re.escape(path) + r"(?![\w.-])", text))


def _scrubs_nothing(spec: dict[str, Any]) -> Iterator[str]:
    scrubbers = _scrubbers(spec)
    if not scrubbers:
        yield "no container mounts the whole of the first volume for writing, and that is the one to be emptied"
    elif all(posixpath.basename((one.get("command") or [""])[0] or "") in IDLE_PROGRAMS for one, _ in scrubbers):
        yield "its command deletes nothing"
    elif not any(_names(*scrubber) for scrubber in scrubbers) and any(_names(one, "/scrub") for one, _ in scrubbers):
        yield f"its command works on /scrub, but the first volume is mounted at {scrubbers[0][1]}"


def _doubts(spec: dict[str, Any]) -> Iterator[str]:
    scrubbers = _scrubbers(spec)
    if not any(_names(*scrubber) for scrubber in scrubbers):
        yield f"its command never names {scrubbers[0][1]}, and a volume counts as emptied whatever the pod did"
