"""The last lines that a failed pod wrote."""

from __future__ import annotations

from collections.abc import Callable

from ...._kube.client import ApiError
from ...._kube.objects import Json, Ref
from ...._pods.pod import Pod
from ...context import Context
from .. import pod_template

_LINES = 25
_CHARACTERS = 3000


def last_lines(context: Context, workload: Json, pod: Pod, shown: Callable[[Pod, str], str]) -> str:
    """`shown` gives the text, or why it is withheld."""
    ref = Ref("v1", "Pod", pod.name, workload["metadata"]["namespace"])
    container = pod.crash.container if pod.crash else pod_template.pod_spec(workload)["containers"][0]["name"]
    text = _read(context, ref, container, previous=None)
    if pod.crash and not pod.finished:  # read last, because the container may have restarted at any moment
        text = _read(context, ref, container, previous="true") or text
    text = shown(pod, text)
    # Before it is cut, or the end of a value would no longer be recognised.
    return context.reader.secrets.struck_from(text).rstrip()[-_CHARACTERS:]


def _read(context: Context, pod: Ref, container: str, previous: str | None) -> str:
    client, query = context.client, {"tailLines": _LINES, "limitBytes": 2**20}
    try:
        text = client.text(client.path(pod) + "/log", container=container, previous=previous, **query)
    except ApiError as error:
        if error.status == 403:
            context.warn("This user may not read pod logs, so a failure comes without one.")
        return ""
    return "" if text.startswith("unable to retrieve container logs") else text
