"""Making an object match its manifest, and foretelling the result."""

from __future__ import annotations

from collections.abc import Callable

from . import merge, ownership
from .client import ApiError, Client
from .objects import LAST_APPLIED, Json, Ref, annotation, content, dig, merge_patch

_CONFLICT_TRIES = 10


def comparable(obj: Json) -> Json:
    """An object's content without the bookkeeping of either way to apply."""
    result = content(obj)
    annotations = result["metadata"].pop("annotations", None) or {}
    bookkeeping = (LAST_APPLIED, merge.NORMALISED, "deprecated.daemonset.template.generation")
    if kept := {name: value for name, value in annotations.items() if name not in bookkeeping}:
        result["metadata"]["annotations"] = kept
    return result


def differs(before: Json | None, after: Json) -> bool:
    return before is None or (before is not after and comparable(before) != comparable(after))


class Applier:
    """`read_only` lets a user who may not write, and so may not dry-run, have a prediction made locally."""

    def __init__(self, client: Client, warn: Callable[[str], None], *, read_only: bool = False) -> None:
        self._client, self._warn = client, warn
        self._read_only = read_only
        self._server_side = True

    def predict(self, desired: Json, live: Json | None) -> Json:
        """The object as `apply` would leave it. Raises if the server would refuse it."""
        if live and self._is_settled(desired, live):
            return live
        if self._server_side:
            try:
                return self._dry_run(desired, live)
            except ApiError as error:
                if _lacks_server_side_apply(error):
                    self._server_side = False
                elif not self._cannot_dry_run(error, live):
                    raise
        if live is None:
            return desired
        if merge.is_settled(desired, live):
            return live
        predicted: Json = merge_patch(live, merge.patch_for(desired, live))
        return predicted

    def apply(self, desired: Json, live: Json | None) -> Json:
        if self._server_side:
            try:
                if live and ownership.may_inherit(live):
                    self._take_over(desired, live)
                return self._client.apply(desired)
            except ApiError as error:
                if not _lacks_server_side_apply(error):
                    raise
                self._server_side = False
        return self._merge(desired)

    def _is_settled(self, desired: Json, live: Json) -> bool:
        if dig(live, "metadata", "managedFields"):
            return ownership.is_settled(desired, live)
        return annotation(live, LAST_APPLIED) is not None and merge.is_settled(desired, live)

    def _cannot_dry_run(self, error: ApiError, live: Json | None) -> bool:
        made_by_this_task = live is None and error.status == 404  # its namespace or CRD, or a binding's role
        return made_by_this_task or (error.status == 403 and self._read_only) or _webhook_has_side_effects(error)

    def _dry_run(self, desired: Json, live: Json | None) -> Json:
        for _ in range(_CONFLICT_TRIES):
            applied = self._client.apply(desired, dry_run=True)
            pruned = ownership.without_inherited(applied) if live else applied
            if pruned == applied:
                break
            try:
                return self._client.replace(pruned, dry_run=True)  # puts back what is a default
            except ApiError as error:
                if error.status != 409:
                    raise
        return pruned

    def _take_over(self, desired: Json, live: Json) -> None:
        """Before the apply, not after it, so that a pod template changes once."""
        for tries_left in reversed(range(_CONFLICT_TRIES)):
            try:
                applied = self._client.apply(desired, dry_run=True)
                version = applied["metadata"]["resourceVersion"]
                metadata = {"resourceVersion": version, "managedFields": ownership.taken_over(applied, live)}
                self._client.patch(Ref.of(desired), {"metadata": metadata})
                return
            except ApiError as error:
                if _webhook_has_side_effects(error):
                    return
                if error.status != 409 or not tries_left:
                    raise

    def _merge(self, desired: Json) -> Json:
        ref = Ref.of(desired)
        live = self._client.get(ref)
        if live is None:
            result = self._client.create(merge.recorded(desired))
        else:
            result = self._client.patch(ref, merge.patch_for(desired, live))
        normalisation = merge.normalisation(desired, result)
        if normalisation != annotation(result, merge.NORMALISED):
            result = self._client.patch(ref, {"metadata": {"annotations": {merge.NORMALISED: normalisation}}})
        return result


def _lacks_server_side_apply(error: ApiError) -> bool:
    return error.status == 415 or (error.status == 400 and "dryrun" in error.detail.lower())


def _webhook_has_side_effects(error: ApiError) -> bool:
    return error.status == 400 and "does not support dry run" in error.detail
