"""Which of the objects that a release no longer has may be removed."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ..._kube.objects import Json, Ref, controller_of
from ..._manifest import hooks
from ..._pods.references import is_config, is_secret
from ..._text import first_few
from ..context import Context
from ..release import marks
from ..workloads.replicated.statefulset import deletes_claims
from . import apply_order
from .consumers import find_consumers
from .release_plan import Pruning


def existing(context: Context, refs: Iterable[Ref]) -> list[Json]:
    """Under whichever version the cluster serves them by now."""
    served = ((ref, context.client.discovery.served_version(ref.api_version, ref.kind)) for ref in refs)
    lives = (context.reader.get(ref._replace(api_version=version)) for ref, version in served if version)
    return list({live["metadata"]["uid"]: live for live in lives if live}.values())


def plan_pruning(
    context: Context, release: Ref, lives: Iterable[Json], *, rolling: Collection[str] = (), named: Collection[Ref] = ()
) -> Pruning:
    """`rolling` has the UIDs of workloads whose pods are about to be replaced, and `named` what those will name."""
    by_ref = {Ref.of(live): live for live in lives}
    spared = {ref: cause for ref, live in by_ref.items() if (cause := why_spared(live) or _why_foreign(live, release))}
    going = {ref: live for ref, live in by_ref.items() if ref not in spared}
    postponed = dict.fromkeys(going.keys() & set(named), "a workload of the release names it")
    postponed.update(still_named(context, [live for ref, live in going.items() if ref not in postponed], rolling))
    removable = sorted((live for ref, live in going.items() if ref not in postponed), key=apply_order.removal_rank)
    return Pruning(removable, {**spared, **postponed}, list(postponed))


def still_named(context: Context, going: Collection[Json], rolling: Collection[str] = ()) -> dict[Ref, str]:
    config = [ref for ref in map(Ref.of, going) if is_config(ref)]
    consumers = find_consumers(context, config, leaving=[*rolling, *(live["metadata"]["uid"] for live in going)])
    unsure = f"this user may not list {first_few(consumers.unread)} objects, which may still name it"
    named = {ref: f"it is still named by {first_few(names, 3)}" for ref, names in consumers.of.items()}
    return {**dict.fromkeys(config if consumers.unread else (), unsure), **named}


def why_spared(live: Json) -> str | None:
    """For good, whoever asks."""
    ref = Ref.of(live)
    if apply_order.holds_data(ref):
        return "deleting it could destroy data"
    if marks.is_kept_by_policy(live):
        return "it has the annotation helm.sh/resource-policy: keep"
    if ref.kind == "StatefulSet" and deletes_claims(live):
        return "its claims would be deleted with it. Set its persistentVolumeClaimRetentionPolicy, and delete it"
    if is_secret(ref) and hooks.is_run(live):
        return "a hook made it, and it may hold the password of data that stays"
    return None


def _why_foreign(live: Json, release: Ref) -> str | None:
    owner, helms = marks.release_of(live), marks.helm_release_of(live)
    if controller := controller_of(live):
        return f"{controller['kind']} {controller['name']} controls it"
    if owner and owner != release:
        return f"{owner} has taken it over"
    if helms and helms != release:
        return f"Helm's {helms} has taken it over"
    return None if owner else "someone else has replaced it"
