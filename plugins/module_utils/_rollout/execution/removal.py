"""Deleting a task's objects, and waiting until they are gone."""

from __future__ import annotations

from collections.abc import Sequence

from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref, dig
from ..._kube.watch import Watch, wait_for
from ..context import REMINDER_SECONDS, Task
from ..output.messages import some
from ..planning import apply_order as kinds
from ..reader import pods_of
from ..workloads.daemonset import spec as ds
from ..workloads.pod import Pod


def removable(task: Task, objects: Sequence[Json]) -> list[Json]:
    """In the order of removal. Notes what is kept."""
    task.kept = [ref for ref in map(Ref.of, objects) if kinds.is_precious(ref)]
    return sorted((obj for obj in objects if not kinds.is_precious(Ref.of(obj))), key=kinds.rank, reverse=True)


def remove(task: Task, objects: Sequence[Json]) -> None:
    for obj in removable(task, objects):
        task.changed = True
        if ds.is_daemonset(obj):
            remove_daemonset(task, obj)
        else:
            _remove_object(task, obj)


def _remove_object(task: Task, obj: Json) -> None:
    ref, uid, timeout = Ref.of(obj), obj["metadata"]["uid"], task.options.pace.wait_timeout
    task.client.delete(ref, uid=uid)
    if not wait_for(task.client, ref, lambda live: dig(live, "metadata", "uid") != uid, timeout):
        finalizers = ", ".join(dig(task.client.get(ref), "metadata", "finalizers") or ["none"])
        raise UpkeepError(f"{ref} is still there after {timeout:g} s (wait_timeout). Its finalizers: {finalizers}.")


def remove_daemonset(task: Task, daemonset: Json) -> None:
    ref, uid = Ref.of(daemonset), daemonset["metadata"]["uid"]
    down = {node.name for node in task.reader.nodes or () if not node.ready}
    patience = task.options.pace.wait_timeout + ds.pod_spec(daemonset).get("terminationGracePeriodSeconds", 30)
    with Watch(task.client) as watch:
        owned: list[Pod] = [pod for pod in watch.follow(pods_of(daemonset)) if pod.owner == uid]
        if stuck := {pod.node for pod in owned if pod.node in down or pod.cut_off}:
            task.warn(f"Pods of {ref} stay on {some(stuck)} until those nodes are Ready again.")
        left = {pod.uid: pod.node for pod in owned if pod.node not in stuck}
        _remove_object(task, daemonset)
        moved_at, spoken_at = task.now(), task.now()
        while left:
            task.guard()
            for _, pod, gone in watch.changes(1):
                if gone and left.pop(pod.uid, None) is not None:
                    moved_at = task.now()
            if left and task.now() > moved_at + patience:
                raise UpkeepError(
                    f"{ref} is deleted, but its pods on {some(left.values())} do not stop (wait_timeout)."
                )
            if left and task.now() > spoken_at + REMINDER_SECONDS:
                spoken_at = task.now()
                task.progress(f"{ref.namespace}/{ref.name}: waiting for pods to stop on {some(left.values())}")
