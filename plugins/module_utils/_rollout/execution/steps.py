"""Writes one object other than a workload that is rolled."""

from __future__ import annotations

from ..._errors import UpkeepError
from ..._kube.apply import differs
from ..._kube.objects import Json
from ..._kube.status import holds
from ..._kube.wait import wait_for
from ..context import Context
from ..planning.steps import Step


def apply_step(context: Context, step: Step) -> Json:
    written = context.applier.apply(step.desired, step.live)
    context.changed |= differs(step.live, written)
    if step.ref.kind == "CustomResourceDefinition":
        timeout = context.options.pace.wait_timeout
        if not wait_for(context.client, step.ref, lambda crd: holds(crd, "Established"), timeout):
            raise UpkeepError(f"{step.ref} is not established after {timeout:g} s (wait_timeout).")
    return written
