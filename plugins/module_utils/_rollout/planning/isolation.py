"""`isolate_config`: which copies each workload is to name, and which originals must wait."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, TypeVar

from ..._errors import UpkeepError
from ..._kube.lists import Source
from ..._kube.objects import Json, Ref
from ..._pods.references import is_config, pull_secrets
from ..._text import first_few
from ..context import Context
from ..workloads import copies, pod_template
from ..workloads.fingerprint import digest, reloads_in_place, uses
from .consumers import Consumer, named_by, starts_pods
from .plan import Plan
from .steps import Step, plan_step
from .workload_plan import WorkloadPlan

Planned = TypeVar("Planned", bound=WorkloadPlan[Any])


def with_present_copies(plan: Plan, manifest: Json, previous: Json | None) -> Json:
    """A workload keeps the names that it has for as long as nothing rolls it, whatever the option says."""
    isolable = _isolable(plan, manifest)
    return copies.naming(manifest, {ref: copy for ref, copy in copies.named_by(previous).items() if ref in isolable})


def isolated(context: Context, plan: Plan, workload: Planned) -> Planned:
    """`workload` was planned with its present copies."""
    if workload.desired is None:
        _warn_of_edits(context, workload)
        return workload
    present = copies.named_by(workload.desired)
    originals = _isolable(plan, copies.with_originals(workload.desired))
    originals = {ref: obj for ref, obj in originals.items() if ref in present or plan.options.isolate_config}
    if not originals:
        return workload
    fresh = {ref: _copy(context, workload, obj, present.get(ref)) for ref, obj in originals.items()}
    known = {ref: obj for ref, obj in workload.inputs.items() if obj or not copies.is_copy(ref)}
    changed = [ref for ref, copy in fresh.items() if ref in present and Ref.of(copy) != present[ref]]
    changed += [ref for ref in workload.recorded.changed(known, workload.inputs_before) if ref in fresh]
    if not (changed or workload.decide(plan.options, plan.timestamp, known).reasons):
        sources = {ref: copy for ref, copy in fresh.items() if ref in present}
    else:
        sources = {ref: fresh[ref] if _needs_copy(plan, workload, ref) else obj for ref, obj in originals.items()}
    by_old_name = {present.get(ref, ref): source for ref, source in sources.items()}
    names = {old: Ref.of(source) for old, source in by_old_name.items()}
    return replace(
        workload,
        desired=copies.naming(workload.desired, names),
        predicted=copies.naming(workload.predicted, names),
        inputs={names.get(ref, ref): by_old_name.get(ref, obj) for ref, obj in workload.inputs.items()},
        new_config=tuple(changed),
    )


def plan_copies(context: Context, plan: Plan) -> None:
    """Once every workload is planned."""
    read = {ref: obj for each in plan.workloads for ref, obj in each.inputs.items()}
    copied = {copies.original_of(ref) for ref in read if copies.is_copy(ref)}
    if plan.options.isolate_config:  # old pods may read what the new ones have dropped
        copied.update(ref for each in plan.workloads if each.previous for ref in _isolable(plan, each.previous))
    for step in plan.steps:
        step.is_deferred = (
            step.ref in copied and step.ref not in read and (step.live is not None or _is_awaited(plan, step))
        )
    _postpone_while_read(context, plan)
    deferred = {step.ref for step in plan.steps if step.is_deferred and step.changes}
    for step in plan.steps:  # nothing would restart the pods that these start on the old data
        step.is_deferred |= starts_pods(step.ref) and not deferred.isdisjoint(named_by(step.after))
    declared = {step.ref for step in plan.steps}
    for ref, obj in read.items():
        if obj and ref not in declared and copies.is_copy(ref) and "uid" not in obj["metadata"]:
            plan.steps.append(plan_step(context, _within_limit(obj), _if_intact(context, obj)))


def _needs_copy(plan: Plan, workload: WorkloadPlan[Any], config: Ref) -> bool:
    """A Job has no old pods to shield, and no other tool can give it the original's name again."""
    is_changing = any(step.ref == config and step.live and step.changes for step in plan.steps)
    return plan.options.isolate_config and (workload.ref.kind != "Job" or is_changing)


def _isolable(plan: Plan, workload: Json) -> dict[Ref, Json]:
    """The task's config that the workload names, as it is to be."""
    for_pulls = pull_secrets(pod_template.pod_spec(workload), Ref.of(workload).namespace)  # a new image may need them
    named = {use.ref for use in uses(workload)}.difference(for_pulls)
    triggers = {(each.kind, each.name) for each in plan.options.triggers}
    steps = (step for step in plan.steps if step.ref in named and (step.ref.kind, step.ref.name) not in triggers)
    return {step.ref: step.after for step in steps if _is_all_ours(step)}


def _is_all_ours(step: Step) -> bool:
    """A copy would keep from the pods what a controller fills in, or what they reload by themselves."""
    values = [value for name in ("data", "binaryData") for value in (step.desired.get(name) or {}).values()]
    is_filled = not any(values) or (step.ref.kind == "Secret" and not all(values))
    is_token = step.after.get("type") == "kubernetes.io/service-account-token"
    is_live = reloads_in_place(step.after) or copies.is_copy(step.ref)
    return is_config(step.ref) and not (is_filled or is_token or is_live or step.after.get("immutable"))


def _copy(context: Context, workload: WorkloadPlan[Any], original: Json, present: Ref | None) -> Json:
    """The present one if it has this data, even if another key has named it."""
    if present and (copy := workload.inputs.get(present)) and digest(copy) == digest(original):
        return copy
    return copies.copy_of(original, context.reader.key_owner(workload.ref), workload.recorded.key)


def _within_limit(copy: Json) -> Json:
    if len((original := copies.original_of(Ref.of(copy))).name) > copies.LONGEST_NAME:
        raise UpkeepError(f"`isolate_config` takes names of up to {copies.LONGEST_NAME} characters, unlike {original}.")
    return copy


def _if_intact(context: Context, copy: Json) -> Json | None:
    """An earlier rollout may have made it."""
    live = context.reader.get(Ref.of(copy))
    if live and digest(live) != digest(copy):
        raise UpkeepError(f"{Ref.of(copy)} does not have the data that it was made with. Delete it, and run again.")
    return live


def _is_awaited(plan: Plan, step: Step) -> bool:
    """Whether old pods name it as optional."""
    return any(use.ref == step.ref for each in plan.workloads if each.live for use in uses(each.live))


def _postpone_while_read(context: Context, plan: Plan) -> None:
    """A staged rollout leaves old pods. The first run after their end writes the originals."""
    waiting = [step for step in plan.steps if step.is_deferred and step.changes]
    staying = {pod.uid for each in plan.workloads for pod in each.staying_pods(plan.options)} if waiting else set()
    for namespace in {step.ref.namespace for step in waiting} if staying else ():
        pods: list[Consumer] = context.reader.list(Source("v1", "Pod", namespace, keep=Consumer.of))
        for step in waiting:
            if readers := [pod.ref.name for pod in pods if pod.uid in staying and step.ref in pod.config]:
                context.warn(
                    f"{step.ref} keeps its old data for the old pods {first_few(readers, 3)}. "
                    "Run this task again when they are replaced."
                )
                plan.steps.remove(step)
                plan.steps += [Step(step.desired, step.live, step.live)] if step.live else []


def _warn_of_edits(context: Context, workload: WorkloadPlan[Any]) -> None:
    for original, copy in copies.named_by(workload.predicted).items():
        live = context.reader.inputs([original]).get(original)
        if live and copy in workload.inputs and digest(live) != digest(workload.inputs[copy]):
            context.warn(
                f"The pods of {workload.ref} read a copy of {original}, which has other data now. "
                "Only a task with the manifests makes a new copy."
            )
