"""Making an object match its manifest, and foretelling the result."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from . import dependencies, merge, ownership, placeholders, rejections
from .client import ApiError, Client
from .field_sets import describe
from .objects import LAST_APPLIED, Json, Ref, annotation, content, differences, dig, merge_patch
from .takeover import Takeover

_CATCH_UP_SECONDS = 15.0
_CATCH_UP_PAUSE = 0.25
_MAY_NOT = re.compile(r"User .* cannot |attempt(ing)? to grant")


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
    """Objects come in the order in which they are written, because one may be judged by those before it.

    `read_only` is check mode. It lets a user who may not write, and so may not dry-run, have a prediction made locally.
    """

    def __init__(self, client: Client, warn: Callable[[str], None], *, read_only: bool = False) -> None:
        self._client, self._warn = client, warn
        self._read_only = read_only
        self._takeover = Takeover(client, warn)
        self._server_side = True
        self._unwritten: dict[Ref, Json] = {}  # dependencies that the task is going to change
        self._written: list[tuple[float, Json]] = []  # those that it has changed, and when
        self._unchanged: dict[Ref, tuple[Json, Json]] = {}  # the manifest and the object

    def expect(self, daemonsets: Iterable[Ref]) -> None:
        """The task's DaemonSets, which tell whether it has run before."""
        self._takeover.daemonsets = list(daemonsets)

    def predict(self, desired: Json, live: Json | None) -> Json:
        """The object as `apply` would leave it. Raises if the server would refuse it."""
        with _explaining(desired, live):
            after = self._predict(desired, live)
        self._unwritten.pop(Ref.of(desired), None)
        self._unchanged.pop(Ref.of(desired), None)
        if live and not differs(live, after):
            self._unchanged[Ref.of(desired)] = (desired, live)
        elif dependencies.matters(live, after):
            self._unwritten[Ref.of(desired)] = after
        return after

    def apply(self, desired: Json, live: Json | None) -> Json:
        self._unchanged.pop(Ref.of(desired), None)
        if Ref.of(desired) in self._takeover.daemonsets:
            for ref in self._unchanged.keys() - self._takeover.daemonsets:
                self._takeover.adopt(*self._unchanged.pop(ref))
        with _explaining(desired, live):
            written = self._apply_once_admitted(desired, live)
        self._unwritten.pop(Ref.of(desired), None)
        if dependencies.matters(live, written):
            self._written.append((time.monotonic(), written))
        return written

    def _predict(self, desired: Json, live: Json | None) -> Json:
        sent = placeholders.left_out(desired, live) if live else desired
        if live:
            self._warn_of_what_stays(desired, sent, live)
            if _is_settled(desired, sent, live):
                self._takeover.warn_of_leftovers(sent, live)
                return live
        if crd := dependencies.definition(desired, self._unwritten.values()):
            self._not_judged(f"{Ref.of(desired)} until this task has written {crd}")
        elif self._server_side:
            try:
                return self._takeover.predict(sent, live) if live else self._client.apply(sent, dry_run=True)
            except ApiError as error:
                self._excuse(error, desired, live)
        if live and dig(live, "metadata", "managedFields"):
            return self._takeover.predict_locally(sent, live)
        return _merged_locally(desired, live) if live else desired

    def _warn_of_what_stays(self, desired: Json, sent: Json, live: Json) -> None:
        self._takeover.warn_of_claims(sent, live)
        for path, manager in placeholders.find(desired, live) if sent is not desired else ():
            if manager:
                self._warn(
                    f"{Ref.of(live)} keeps {describe(path)}, which is empty in the manifest, because the field manager "
                    f"{manager} has filled it. If that is no controller, empty it with `kubectl edit`."
                )

    def _excuse(self, error: ApiError, desired: Json, live: Json | None) -> None:
        """Raises unless the dry run failed for a cause that the write will not meet."""
        ref = Ref.of(desired)
        if _lacks_server_side_apply(error):
            self._server_side = False
            self._not_judged("the objects, because it has no dry run")
        elif error.status == 403 and self._read_only and _MAY_NOT.search(error.detail):
            self._not_judged("the objects that this user may not write")
        elif _webhook_has_side_effects(error):
            self._not_judged(f"{ref}, because an admission webhook does not support dry runs")
        elif live is None and error.status == 404 and error.detail.startswith("namespaces "):
            self._not_judged(f"the objects in Namespace {ref.namespace} until it exists")
        elif dependency := dependencies.blamed(desired, error.detail, self._unwritten.values()):
            self._not_judged(f"{ref} until this task has written {dependency}. For now it says: {error.detail}")
        elif not dependencies.blamed(desired, error.detail, self._just_written()):
            raise error

    def _not_judged(self, what: str) -> None:
        if self._read_only:
            self._warn(f"Check mode: the API server could not judge {what.rstrip('.')}.")

    def _just_written(self) -> list[Json]:
        return [obj for when, obj in self._written if time.monotonic() - when < _CATCH_UP_SECONDS]

    def _apply_once_admitted(self, desired: Json, live: Json | None) -> Json:
        """The server judges by caches, which take a moment to show a dependency that was just written."""
        while True:
            recent = self._just_written()
            crd = dependencies.definition(desired, recent)
            try:
                # Under a version that is new, the object could not be read before.
                written = self._apply(desired, self._client.get(Ref.of(desired)) if crd else live)
                if not (crd and not self._server_side and _was_pruned(desired, written)):
                    return written
            except ApiError as error:
                is_schemas = crd and error.status in (400, 404, 405, 422, 500)
                if not (is_schemas or dependencies.blamed(desired, error.detail, recent)):
                    raise
            time.sleep(_CATCH_UP_PAUSE)

    def _apply(self, desired: Json, live: Json | None) -> Json:
        if self._server_side:
            try:
                return self._apply_on_server(placeholders.left_out(desired, live) if live else desired, live)
            except ApiError as error:
                if not _lacks_server_side_apply(error):
                    raise
                self._server_side = False
        return self._merge(desired)

    def _apply_on_server(self, desired: Json, live: Json | None) -> Json:
        try:
            if live:
                self._takeover.prepare(desired, live)
        except ApiError as error:
            if not _webhook_has_side_effects(error):
                raise
        return self._client.apply(desired)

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


@contextmanager
def _explaining(desired: Json, live: Json | None) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        if plain := rejections.explained(error.detail, desired, live):
            raise ApiError(error.status, plain, f"apply {Ref.of(desired)}") from None
        raise


def _is_settled(desired: Json, sent: Json, live: Json) -> bool:
    if dig(live, "metadata", "managedFields"):
        return ownership.is_settled(sent, live)
    return annotation(live, LAST_APPLIED) is not None and merge.is_settled(desired, live)


def _merged_locally(desired: Json, live: Json) -> Json:
    if merge.is_settled(desired, live):
        return live
    predicted: Json = merge_patch(live, merge.patch_for(desired, live))
    return predicted


def _was_pruned(desired: Json, written: Json) -> bool:
    """Without server-side apply, a field that the schema lacks is dropped in silence."""
    return any(each.wanted and each.found is None for each in differences(desired, written))


def _lacks_server_side_apply(error: ApiError) -> bool:
    return error.status == 415 or (error.status == 400 and "dryrun" in error.detail.lower())


def _webhook_has_side_effects(error: ApiError) -> bool:
    return error.status == 400 and "does not support dry run" in error.detail
