"""Reads the cluster and makes a plan. Whatever can be refused is refused here, before any write."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timezone

from ..._errors import UpkeepError
from ..._kube.objects import Ref, dig
from ..._manifest.documents import Document
from ..._pods.references import is_config
from ..._text import first_few
from ..context import Context
from ..workloads.daemonset import spec as ds
from ..workloads.kinds import is_replicated
from . import apply_order, refusals
from .canaries import plan_canaries
from .consumers import find_consumers
from .daemonsets import plan_daemonset, plan_selected
from .isolation import plan_copies
from .plan import Plan
from .release import plan_release
from .resolve import blamed_on
from .steps import plan_steps


def timestamp() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def make_plan(context: Context, documents: Sequence[Document]) -> Plan:
    plan = Plan(context.options, timestamp())
    if context.options.release:
        plan_release(context, plan, context.options.release, documents)
    elif documents:
        _plan_objects(context, plan, documents)
    else:
        plan.daemonsets = plan_selected(context, plan)
    _check_namespaces(context, plan)
    _check_nodes(context)
    _check_kept_config(context, plan)
    plan_canaries(context, plan)
    return plan


def _plan_objects(context: Context, plan: Plan, documents: Sequence[Document]) -> None:
    plan.steps = plan_steps(context, [each for each in documents if not ds.is_daemonset(each.body)])
    for source, body in documents:
        if ds.is_daemonset(body):
            with blamed_on(source):
                plan.daemonsets.append(plan_daemonset(context, plan, body, context.reader.get(Ref.of(body))))
    plan_copies(context, plan)
    if unwatched := [step.ref for step in plan.steps if is_replicated(step.ref)]:
        context.warn(
            f"This task applies {first_few(unwatched)}, and does not wait for its pods or roll it back. "
            "Give the task a `release` for that."
        )


def _check_kept_config(context: Context, plan: Plan) -> None:
    """`strategy: recreate` deletes no config that others name, so that must be able to change in place."""
    immutable = {step.ref: step for step in plan.steps if is_config(step.ref) and dig(step.live, "immutable")}
    if plan.recreates and immutable:
        lives = [*(step.live for step in plan.steps), *(each.live for each in plan.daemonsets)]
        for ref in find_consumers(context, immutable, leaving=[live["metadata"]["uid"] for live in lives if live]).of:
            refusals.check_mutable(immutable[ref].desired, immutable[ref].live)


def _check_namespaces(context: Context, plan: Plan) -> None:
    new = [step.ref for step in plan.steps if not step.live] + [each.ref for each in plan.workloads if not each.live]
    new = [plan.release.ref, *new] if plan.release and not plan.release.history.number else new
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
