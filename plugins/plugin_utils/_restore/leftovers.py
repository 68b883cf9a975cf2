"""A backup is often taken during maintenance. What that run held in the cluster comes back with it, and is let go."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ...module_utils._kube.client import Client
from ...module_utils._kube.lock import ConfigMapLocks
from ...module_utils._kube.objects import Json
from ...module_utils._maintenance import marks
from ...module_utils._maintenance.lock import MANIFEST
from ...module_utils._maintenance.pods import few, is_serving
from ...module_utils._maintenance.taints import taint_only
from .._upgrade.cluster import read_nodes


def release(client: Client, warn: Callable[[str], None]) -> None:
    """The marks stay: they tell the next run which work was unfinished then, and keep no pod from any node."""
    with ConfigMapLocks(client, "the playbook restore_control_plane") as locks:
        if holder := locks.acquire(MANIFEST, 0, lambda _: None):
            warn(f"Cordons and taints were left to the run that is maintaining this cluster: {holder}.")
            return
        taint_only(client, ())
        for name, node in read_nodes(client).items():
            for step in marks.ANNOTATIONS:
                if uncordon(node, step):
                    marks.write(client, name, partial(uncordon, step=step), dry=False)
    nodes = read_nodes(client)
    if cordoned := [name for name, node in nodes.items() if node["spec"].get("unschedulable")]:
        warn(f"Cordoned, as at the time of the backup: {few(cordoned)}.")
    if marked := [
        name for name, node in nodes.items() if any(marks.read_mark(node, step) for step in marks.ANNOTATIONS)
    ]:
        warn(f"The backup was taken part way through work on {few(marked)}. Run that work again to finish it.")


def uncordon(node: Json, step: str) -> Json | None:
    """The patch that lifts our own cordon from a node that works."""
    mark = marks.read_mark(node, step)
    return marks.end(node, step, mark._replace(cordoned=False)) if mark and mark.cordoned and is_serving(node) else None
