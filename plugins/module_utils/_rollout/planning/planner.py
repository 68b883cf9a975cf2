"""Reads the cluster and makes a plan. Whatever can be refused is refused here, before any write."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timezone

from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref, dig
from ..._manifest.documents import Document
from ..._text import first_few
from ..context import Context
from ..journal import store
from ..workloads.daemonset import spec as ds
from ..workloads.daemonset.snapshot import Snapshot
from ..workloads.fingerprint import Fingerprint, Objects, recorded_inputs, uses
from ..workloads.references import is_config, is_secret
from . import apply_order, refusals
from .consumers import find_consumers
from .plan import DaemonSetPlan, Plan
from .resolve import blamed_on, resolve_trigger
from .steps import plan_steps, predict_anew


def timestamp() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def make_plan(context: Context, documents: Sequence[Document]) -> Plan:
    plan = Plan(context.options, timestamp())
    plan.steps = plan_steps(context, [each for each in documents if not ds.is_daemonset(each.body)])
    for source, body in documents:
        if ds.is_daemonset(body):
            with blamed_on(source):
                plan.daemonsets.append(_daemonset(context, plan, body, context.reader.get(Ref.of(body))))
    if not documents:
        plan.daemonsets = _selected(context, plan)
    _check_namespaces(context, plan)
    _check_nodes(context)
    _check_kept_config(context, plan)
    return plan


def _selected(context: Context, plan: Plan) -> list[DaemonSetPlan]:
    selection = context.options.selection
    found = context.reader.daemonsets(selection)
    if found:
        return [_daemonset(context, plan, None, live) for live in found]
    if selection.name:  # a run may have been killed between removing it and installing it again
        ref = ds.ref(selection.namespace, selection.name)
        pending = context.reader.if_allowed(lambda: store.read(context.client, ref, only_pending=True))
        if pending and (before := pending.entries[ref].before) and pending.entries[ref].is_ours(None):
            return [_daemonset(context, plan, before, None)]
    wanted = f"named {selection.name}" if selection.name else f"with the labels {selection.label_selector}"
    raise UpkeepError(f"There is no DaemonSet {wanted} in namespace {selection.namespace}.")


def _daemonset(context: Context, plan: Plan, manifest: Json | None, live: Json | None) -> DaemonSetPlan:
    ref = Ref.of(manifest or live or {})
    refusals.check_owner(live)
    pending = context.reader.if_allowed(lambda: store.read(context.client, ref, only_pending=True))
    if not (pending and dig(live, "metadata", "finalizers") == ["orphan"]):  # left by a run killed while it adopted
        refusals.check_not_deleted(live)
    previous = live or (pending.entries[ref].before if pending and ref in pending.entries else None)
    desired = manifest and ds.completed(manifest, previous)
    predicted = _predict_daemonset(context, desired, live) if desired else ds.released(live or {})
    refusals.check_strategy(predicted, previous, context.options)

    inputs = _inputs(context, plan, predicted)
    needs_key = any(map(is_secret, [*inputs, *recorded_inputs(previous)]))
    key = context.reader.key(ref) if needs_key else None
    snapshot = replace(context.reader.snapshot(live), inputs=_inputs_now(context, plan, live, inputs), key=key)
    _check_successors(snapshot)
    before = {step.ref: step.live for step in plan.steps if step.changes}
    before.update({each: entry.before for each, entry in pending.entries.items()} if pending else {})
    recorded = Fingerprint.read(previous, key or (secrets.token_bytes(32) if needs_key else None))
    recorded = recorded.updated(snapshot.picked_up)
    return DaemonSetPlan(
        desired, snapshot, previous, predicted, recorded, inputs, before, pending, needs_key and not key
    )


def _predict_daemonset(context: Context, desired: Json, live: Json | None) -> Json:
    refusals.check_selector(desired, live, context.options)
    if refusals.selector_changed(desired, live):
        return predict_anew(context, desired)
    predicted = context.applier.predict(desired, live)
    return ds.released(predicted, dig(desired, "spec", "updateStrategy", "type"))


def _inputs(context: Context, plan: Plan, daemonset: Json) -> Objects:
    ref, used = Ref.of(daemonset), uses(daemonset)
    triggers = [resolve_trigger(context, trigger, ref) for trigger in context.options.triggers]
    wanted = dict.fromkeys([*(use.ref for use in used), *triggers])
    planned = {step.ref: step.after for step in plan.steps if step.ref in wanted}
    inputs = {**planned, **context.reader.inputs(each for each in wanted if each not in planned)}
    missing = {each for each, obj in inputs.items() if obj is None}
    for needed in (use.ref for use in used if use.ref in missing and not use.optional):
        if not is_secret(needed):
            raise UpkeepError(f"{ref} needs {needed}, which is neither in the cluster nor in this task.")
        context.warn(f"{ref} needs {needed}, which does not exist yet. Its pods cannot start until something makes it.")
    for trigger in missing.intersection(triggers):
        context.warn(f"The trigger {trigger} does not exist. {ref} will roll when it appears.")
    return inputs


def _inputs_now(context: Context, plan: Plan, live: Json | None, inputs: Objects) -> Objects:
    """Also those that only the live template names."""
    planned = {step.ref: step.live for step in plan.steps}
    wanted = dict.fromkeys([*inputs, *(use.ref for use in (uses(live) if live else ()))])
    known = {**inputs, **planned}
    return {
        **{ref: known[ref] for ref in wanted if ref in known},
        **context.reader.inputs(wanted.keys() - known.keys()),
    }


def _check_successors(snapshot: Snapshot) -> None:
    live, misplaced = snapshot.live, dig(snapshot.live, "status", "numberMisscheduled") or 0
    if live and snapshot.nodes is None and misplaced > sum(pod.cut_off for pod in snapshot.pods):
        raise UpkeepError(
            f"{Ref.of(live)} has {misplaced} pod(s) on nodes that would get no new one. This user may not read nodes, "
            "so it cannot tell which to spare. Grant get, list and watch on nodes."
        )


def _check_kept_config(context: Context, plan: Plan) -> None:
    """`strategy: recreate` deletes no config that others name, so that must be able to change in place."""
    immutable = {step.ref: step for step in plan.steps if is_config(step.ref) and dig(step.live, "immutable")}
    if plan.recreates and immutable:
        lives = [*(step.live for step in plan.steps), *(each.live for each in plan.daemonsets)]
        for ref in find_consumers(context, immutable, leaving=[live["metadata"]["uid"] for live in lives if live]).of:
            refusals.check_mutable(immutable[ref].desired, immutable[ref].live)


def _check_namespaces(context: Context, plan: Plan) -> None:
    new = [step.ref for step in plan.steps if not step.live] + [each.ref for each in plan.daemonsets if not each.live]
    defined = {step.ref.name for step in plan.steps if apply_order.is_namespace(step.ref)}
    for namespace, needed_by in {ref.namespace: ref for ref in new}.items():
        if namespace and namespace not in defined:
            ref = Ref("v1", "Namespace", namespace)
            if context.reader.if_allowed(lambda ref=ref: context.client.get(ref) is None):  # type: ignore[misc]
                raise UpkeepError(f"{needed_by} needs {ref}, which is neither in the cluster nor in this task.")


def _check_nodes(context: Context) -> None:
    chosen, key = context.options.nodes, context.options.pace.topology_key
    nodes = context.reader.nodes if chosen or key else ()
    if key and nodes is None:
        raise UpkeepError("`topology_key` needs the right to list and watch nodes.")
    if key and nodes and not any(key in node.labels for node in nodes):
        raise UpkeepError(f"`topology_key` is {key}, but no node has that label.")
    if chosen and nodes is not None and (unknown := chosen - {node.name for node in nodes}):
        raise UpkeepError(f"`nodes` names {first_few(unknown)}, but the cluster has no such node.")
