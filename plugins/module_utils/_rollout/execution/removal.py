"""Deleting a task's objects, and waiting until they are gone."""

from __future__ import annotations

from collections.abc import Sequence

from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref, dig
from ..._kube.wait import wait_for
from ..._kube.watch import Watch
from ..._text import first_few
from ..context import REMINDER_SECONDS, Context
from ..planning import apply_order
from ..reader import pods_of
from ..workloads.daemonset import spec as ds
from ..workloads.pod import Pod


def removable(context: Context, objects: Sequence[Json]) -> list[Json]:
    """In the order of removal. Notes what is kept."""
    context.kept = [ref for ref in map(Ref.of, objects) if apply_order.is_precious(ref)]
    return sorted(
        (obj for obj in objects if not apply_order.is_precious(Ref.of(obj))), key=apply_order.rank, reverse=True
    )


def remove(context: Context, objects: Sequence[Json]) -> None:
    for obj in removable(context, objects):
        context.changed = True
        if ds.is_daemonset(obj):
            remove_daemonset(context, obj)
        else:
            _remove_object(context, obj)


def _remove_object(context: Context, obj: Json) -> None:
    ref, uid, timeout = Ref.of(obj), obj["metadata"]["uid"], context.options.pace.wait_timeout
    context.client.delete(ref, uid=uid)
    if not wait_for(context.client, ref, lambda live: dig(live, "metadata", "uid") != uid, timeout):
        finalizers = ", ".join(dig(context.client.get(ref), "metadata", "finalizers") or ["none"])
        raise UpkeepError(f"{ref} is still there after {timeout:g} s (wait_timeout). Its finalizers: {finalizers}.")


def remove_daemonset(context: Context, daemonset: Json) -> None:
    ref, uid = Ref.of(daemonset), daemonset["metadata"]["uid"]
    down = {node.name for node in context.reader.nodes or () if not node.ready}
    patience = context.options.pace.wait_timeout + ds.pod_spec(daemonset).get("terminationGracePeriodSeconds", 30)
    with Watch(context.client) as watch:
        owned: list[Pod] = [pod for pod in watch.follow(pods_of(daemonset)) if pod.owner == uid]
        if stuck := {pod.node for pod in owned if pod.node in down or pod.cut_off}:
            context.warn(f"Pods of {ref} stay on {first_few(stuck)} until those nodes are Ready again.")
        left = {pod.uid: pod.node for pod in owned if pod.node not in stuck}
        _remove_object(context, daemonset)
        moved_at, spoken_at = context.now(), context.now()
        while left:
            context.guard()
            for _, pod, gone in watch.changes(1):
                if gone and left.pop(pod.uid, None) is not None:
                    moved_at = context.now()
            if left and context.now() > moved_at + patience:
                raise UpkeepError(
                    f"{ref} is deleted, but its pods on {first_few(set(left.values()))} do not stop (wait_timeout)."
                )
            if left and context.now() > spoken_at + REMINDER_SECONDS:
                spoken_at = context.now()
                context.progress(
                    f"{ref.namespace}/{ref.name}: waiting for pods to stop on {first_few(set(left.values()))}"
                )
