"""What becomes of each object other than a workload that is rolled, as the server's dry run foretells it."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from ..._kube.apply import differs
from ..._kube.client import ApiError
from ..._kube.objects import Json, Ref, merge_patch
from ..._manifest.documents import Document
from ..context import Context
from . import apply_order, refusals
from .resolve import blamed_on


@dataclass
class Step:
    desired: Json
    live: Json | None
    after: Json
    is_deferred: bool = False  # config that new pods read from copies, or an object that needs its new data

    @property
    def ref(self) -> Ref:
        return Ref.of(self.desired)

    @property
    def changes(self) -> bool:
        return differs(self.live, self.after)


def plan_steps(context: Context, documents: Sequence[Document]) -> list[Step]:
    steps = []
    for source, body in documents:
        with blamed_on(source):
            steps.append(plan_step(context, body, context.reader.get(Ref.of(body))))
    return steps


def plan_step(context: Context, desired: Json, live: Json | None) -> Step:
    ref = Ref.of(desired)
    refusals.check_not_deleted(live)
    recreates = context.options.strategy == "recreate" and not apply_order.holds_data(ref)
    if not recreates:
        refusals.check_mutable(desired, live)
    try:
        return Step(desired, live, context.applier.predict(desired, live))
    except ApiError as error:
        if not (recreates and live and error.status == 422):
            raise
    return Step(desired, live, predict_anew(context, desired))


def predict_anew(context: Context, desired: Json) -> Json:
    """For an object that cannot change in place: the server judges it under a name that is free."""
    name = desired["metadata"]["name"]
    trial = merge_patch(desired, {"metadata": {"name": f"{name[:50].rstrip('.-')}-{secrets.token_hex(4)}"}})
    predicted: Json = merge_patch(context.applier.predict(trial, None), {"metadata": {"name": name}})
    return predicted
