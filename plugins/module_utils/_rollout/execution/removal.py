"""Deleting a task's objects, and waiting until they are gone."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref, dig
from ..._kube.wait import wait_for
from ..._kube.watch import Watch
from ..._pods import diagnosis
from ..._pods.pod import Pod
from ..._pods.references import is_config
from ..._text import first_few
from ..context import REMINDER_SECONDS, Context
from ..journal import names, store
from ..planning import apply_order
from ..planning.consumers import find_consumers
from ..reader import pods_of
from ..workloads import pod_template
from ..workloads.daemonset import spec as ds
from ..workloads.kinds import kind_of


def removable(context: Context, objects: Sequence[Json]) -> list[Json]:
    """In the order of removal. Notes what is kept."""
    refs = [Ref.of(obj) for obj in objects]
    context.kept = [ref for ref in refs if apply_order.holds_data(ref)]
    leaving = [obj["metadata"]["uid"] for obj in objects]
    keep_what_is_named(context, [ref for ref in refs if is_config(ref)], leaving=leaving, if_unsure=False)
    return sorted((obj for obj in objects if Ref.of(obj) not in context.kept), key=apply_order.rank, reverse=True)


def keep_what_is_named(
    context: Context, config: Sequence[Ref], *, leaving: Collection[str], if_unsure: bool
) -> list[Ref]:
    """Notes and returns the config that must stay. `if_unsure` keeps it all where some workloads cannot be listed."""
    consumers = find_consumers(context, config, leaving=leaving)
    for ref, users in consumers.of.items():
        context.warn(f"{ref} is kept, because it is still named by {first_few(users, 3)}.")
    unsure = [ref for ref in config if consumers.unread and ref not in consumers.of]
    if unsure:
        context.warn(
            f"This user may not list {first_few(consumers.unread)} objects, which may still name {first_few(unsure)}. "
            + ("So that is kept." if if_unsure else "That is removed, as the task asks.")
        )
    kept = [ref for ref in config if ref in consumers.of or (if_unsure and ref in unsure)]
    context.kept += kept
    return kept


def remove(context: Context, objects: Sequence[Json]) -> None:
    for obj in removable(context, objects):
        remove_one(context, obj)


def remove_one(context: Context, obj: Json) -> None:
    context.changed = True
    if ds.is_daemonset(obj) or (context.options.release and kind_of(Ref.of(obj))):
        remove_workload(context, obj)
    else:
        _remove_object(context, obj)


def remove_prepull_helper(context: Context, daemonset: Ref) -> None:
    if helper := context.client.get(names.ref(names.PREPULL, daemonset)):
        remove_workload(context, helper)


def forget(context: Context, owner: Ref) -> None:
    """Removes what is kept beside a DaemonSet or a release."""
    remove_prepull_helper(context, owner)
    context.client.delete(names.ref(names.KEY, owner))
    store.delete(context.client, owner)


def _remove_object(context: Context, obj: Json) -> None:
    ref, uid, timeout = Ref.of(obj), obj["metadata"]["uid"], context.options.pace.wait_timeout
    context.client.delete(ref, uid=uid)
    if not wait_for(context.client, ref, lambda live: dig(live, "metadata", "uid") != uid, timeout):
        finalizers = ", ".join(dig(context.client.get(ref), "metadata", "finalizers") or ["none"])
        raise UpkeepError(f"{ref} is still there after {timeout:g} s (wait_timeout). Its finalizers: {finalizers}.")


def remove_workload(context: Context, workload: Json) -> None:
    ref = Ref.of(workload)
    owners = {workload["metadata"]["uid"], *(each.uid for each in context.reader.replica_sets(workload))}
    down = {node.name for node in context.reader.nodes or () if not node.ready}
    patience = context.options.pace.wait_timeout + pod_template.pod_spec(workload).get(
        "terminationGracePeriodSeconds", 30
    )
    with Watch(context.client) as watch:
        owned: list[Pod] = [pod for pod in watch.follow(pods_of(workload)) if pod.owner in owners]
        if stuck := {pod.node for pod in owned if pod.node in down or pod.cut_off}:
            context.warn(f"Pods of {ref} stay on {first_few(stuck)} until those nodes are Ready again.")
        left = {pod.uid: pod for pod in owned if pod.node not in stuck}
        _remove_object(context, workload)
        moved_at, spoken_at = watch.clock.now, context.now()
        while left:
            context.guard()
            is_due = watch.clock.now > moved_at + patience
            for _, pod, gone in watch.refresh() if is_due else watch.changes():
                if pod.uid in left:
                    left[pod.uid] = pod
                    if gone:
                        del left[pod.uid]
                        moved_at, is_due = watch.clock.now, False
            if is_due:
                pod = next(iter(left.values()))
                raise UpkeepError(
                    f"{ref} is deleted, but its pods on {_nodes_of(left.values())} do not stop (wait_timeout): "
                    f"pod {pod.name} {diagnosis.describe(pod) if pod.grace is not None else 'has not been deleted'}."
                )
            if left and context.now() > spoken_at + REMINDER_SECONDS:
                spoken_at = context.now()
                context.progress(f"{ref.namespace}/{ref.name}: waiting for pods to stop on {_nodes_of(left.values())}")


def _nodes_of(pods: Iterable[Pod]) -> str:
    return first_few({pod.node for pod in pods})
