"""Server-side apply to an object that others have written to, so that a dropped field leaves it all the same."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from .._text import first_few
from . import local_apply, ownership, rejections
from .client import ApiError, Client
from .defaults import is_built_in
from .field_sets import NOTHING, Path, describe, find
from .objects import Json, Ref
from .ownership import Inheritance

_CONFLICT_TRIES = 10


class _Rehearsal(NamedTuple):
    live: Json
    applied: Json  # by an apply alone
    inherited: Inheritance
    result: Json  # by an apply after the takeover


class Takeover:
    def __init__(self, client: Client, warn: Callable[[str], None]) -> None:
        self._client, self._warn = client, warn
        self.daemonsets: list[Ref] = []

    def predict(self, desired: Json, live: Json) -> Json:
        return self._until_no_conflict(live, lambda fresh: self._rehearse(desired, fresh).result)

    def predict_locally(self, desired: Json, live: Json) -> Json:
        applied = local_apply.applied(desired, live)
        inherited = ownership.inheritance(desired, live, from_predecessors=not self._defers(desired, live, applied))
        return local_apply.with_defaults_of(live, ownership.without_inherited(applied, inherited))

    def adopt(self, desired: Json, live: Json) -> None:
        """Records the manifest's fields as ours on an object that needs no change, so that a later drop is known."""
        inherited = ownership.inheritance(desired, live, from_predecessors=True)
        if ownership.is_first_contact(live) and inherited.predecessors and not _predecessors_leftovers(desired, live):
            declared = frozenset(path for path in inherited.paths if find(desired, path) is not NOTHING)
            try:
                self._rewrite_owners(_Rehearsal(live, live, inherited._replace(paths=declared), live))
            except ApiError as error:
                if not 400 <= error.status < 500:  # the task asked for no write here, so none may be refused
                    raise

    def prepare(self, desired: Json, live: Json) -> None:
        """Before the apply, not after it, so that a pod template changes once."""
        if ownership.may_inherit(live, ownership.inheritance(desired, live, from_predecessors=True)):
            self._until_no_conflict(live, lambda fresh: self._rewrite_owners(self._rehearse(desired, fresh)))

    def warn_of_claims(self, desired: Json, live: Json) -> None:
        for manager, paths in ownership.claimed_by_others(desired, live).items():
            self._warn(
                f"{Ref.of(live)} keeps {_listed(paths)}, which the manifest does not have, because the field manager "
                f"{manager} still claims it. Drop it there too, or remove it with `kubectl edit`."
            )

    def warn_of_leftovers(self, desired: Json, live: Json) -> None:
        if is_built_in(live) and (paths := _predecessors_leftovers(desired, live)):
            tools = ownership.inheritance(desired, live, from_predecessors=False).predecessors
            self._warn(
                f"{Ref.of(live)} still has {_listed(paths)}, which {first_few(tools)} wrote and the manifest does not "
                "have. It goes with the next change of the pod spec or the data. Remove it now with `kubectl edit`, "
                "or keep it by adding it to the manifest."
            )

    def _defers(self, desired: Json, live: Json, applied: Json) -> bool:
        """An earlier run may have left a predecessor's fields. Removing only those would restart pods unasked."""
        if not _predecessors_leftovers(desired, live) or ownership.changes_anyway(desired, live, applied):
            return False
        return not ownership.is_first_contact(live) or self._has_run_before

    @cached_property
    def _has_run_before(self) -> bool:
        found = map(self._client.get, self.daemonsets)
        return bool(self.daemonsets) and all(each and not ownership.is_first_contact(each) for each in found)

    def _until_no_conflict(self, live: Json, attempt: Callable[[Json], Json]) -> Json:
        for _ in range(_CONFLICT_TRIES - 1):
            try:
                return attempt(live)
            except ApiError as error:
                if error.status != 409:
                    raise
            live = self._client.get(Ref.of(live)) or live
        return attempt(live)

    def _rehearse(self, desired: Json, live: Json) -> _Rehearsal:
        own, whole = (ownership.inheritance(desired, live, from_predecessors=each) for each in (False, True))
        try:
            applied, is_judged = self._client.apply(desired, dry_run=True), True
        except ApiError as error:
            # What has to go may clash with its successor, as one probe's httpGet does with another's exec.
            if error.status != 422 or not ownership.may_inherit(live, whole):
                raise
            applied, is_judged = local_apply.applied(desired, live), False

        def inheriting(inherited: Inheritance) -> _Rehearsal:
            result = ownership.without_inherited(applied, inherited)
            if result != applied or not is_judged:  # the server puts back what is a default
                metadata = {**result["metadata"], "managedFields": None}
                result = self._client.replace({**result, "metadata": metadata}, dry_run=True)
            return _Rehearsal(live, applied, inherited, result)

        leftovers = _predecessors_leftovers(desired, live)
        if self._defers(desired, live, applied):
            self.warn_of_leftovers(desired, live)
            return inheriting(own)
        try:
            return inheriting(whole)
        except ApiError as error:
            if not (leftovers and is_judged and rejections.immutable_fields(error.detail)):
                raise
            frozen = first_few(rejections.immutable_fields(error.detail))
        rehearsal = inheriting(own)
        self._warn(
            f"{Ref.of(live)} keeps {_listed(leftovers)}, which the manifest does not have, because {frozen} is "
            "immutable. Add it to the manifest, or delete the object and run again."
        )
        return rehearsal

    def _rewrite_owners(self, rehearsal: _Rehearsal) -> Json:
        live, applied, inherited, _ = rehearsal
        if not ownership.may_inherit(live, inherited):
            return live
        owners = ownership.taken_over(applied, live, inherited)
        metadata = {"resourceVersion": applied["metadata"]["resourceVersion"], "managedFields": owners}
        return self._client.patch(Ref.of(live), {"metadata": metadata})


def _predecessors_leftovers(desired: Json, live: Json) -> list[Path]:
    whole = ownership.inheritance(desired, live, from_predecessors=True)
    if not whole.predecessors:
        return []
    own = ownership.leftovers(desired, live, ownership.inheritance(desired, live, from_predecessors=False))
    return [path for path in ownership.leftovers(desired, live, whole) if path not in own]


def _listed(paths: list[Path]) -> str:
    return first_few(map(describe, paths), 5)
