"""The config and the triggers of one workload: as they are, as they will be, and as its pods have them."""

from __future__ import annotations

import secrets
from typing import NamedTuple

from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref
from ..._manifest import hooks
from ..._pods.references import is_secret
from ..context import Context
from ..journal.state import Journal
from ..workloads import copies
from ..workloads.fingerprint import Fingerprint, Objects, recorded_inputs, uses
from .plan import Plan
from .resolve import resolve_trigger


class Inputs(NamedTuple):
    now: Objects
    after: Objects
    before: Objects  # of those that this rollout changes
    stored_key: bytes | None
    recorded: Fingerprint

    @property
    def key_is_new(self) -> bool:
        return self.recorded.key != self.stored_key


def plan_inputs(
    context: Context, plan: Plan, predicted: Json, live: Json | None, previous: Json | None, pending: Journal | None
) -> Inputs:
    ref, after = Ref.of(predicted), _inputs(context, plan, predicted)
    needs_key = any(map(is_secret, [*after, *recorded_inputs(previous)]))
    stored = context.reader.key(ref) if needs_key else None
    key = stored or (secrets.token_bytes(32) if needs_key else None)
    if key and not stored and plan.release and context.reader.key_owner(ref) != ref:
        key = plan.release.key = plan.release.key or key
    before = {step.ref: step.live for step in plan.steps if step.changes}
    before.update({each: entry.before for each, entry in pending.entries.items()} if pending else {})
    return Inputs(_inputs_now(context, plan, live, after), after, before, stored, Fingerprint.read(previous, key))


def _inputs(context: Context, plan: Plan, workload: Json) -> Objects:
    ref, used = Ref.of(workload), uses(workload)
    triggers = [resolve_trigger(context, trigger, ref) for trigger in context.options.triggers]
    wanted = dict.fromkeys([*(use.ref for use in used), *triggers])
    planned = {step.ref: step.after for step in plan.steps if step.ref in wanted}
    inputs = {**planned, **context.reader.inputs(each for each in wanted if each not in planned)}
    has_hooks = bool(plan.release and any(map(hooks.is_run, plan.release.manifests.values())))
    declared = {step.ref for step in plan.steps}  # a lost copy of one of these is made again
    missing = {each for each, obj in inputs.items() if obj is None and copies.original_of(each) not in declared}
    for needed in (use.ref for use in used if use.ref in missing and not use.optional):
        if not (is_secret(needed) or has_hooks):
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
