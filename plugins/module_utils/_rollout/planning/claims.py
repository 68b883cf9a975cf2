"""Whether an object belongs to another release, of this collection or of Helm."""

from __future__ import annotations

from ..._errors import UpkeepError
from ..._kube.objects import HELM_NAME, RELEASE, Json, Ref
from ..context import Context
from ..journal import store as journals
from ..release import marks, store


class Claims:
    """A mark counts only while its release still lists the object. If that cannot be read, it counts."""

    def __init__(self, context: Context, release: Ref) -> None:
        self._context, self._release = context, release
        self._listed: dict[Ref, set[Ref] | None] = {}
        self._helm_has: dict[Ref, bool | None] = {}

    def check(self, live: Json | None) -> None:
        if live and (claim := self.on(live)):
            raise UpkeepError(f"{Ref.of(live)} belongs to {claim}. {self._remedy(live)}")

    def on(self, live: Json) -> str | None:
        ref, reader, client = Ref.of(live), self._context.reader, self._context.client
        if marks.is_shared(ref):
            return None
        if (owner := marks.release_of(live)) and owner != self._release:
            if owner not in self._listed:
                self._listed[owner] = reader.if_allowed(lambda: self._objects_of(owner))
            if (listed := self._listed[owner]) is None or marks.identity(ref) in listed:
                return str(owner)
        if (helms := marks.helm_release_of(live)) and helms != self._release:
            if helms not in self._helm_has:
                self._helm_has[helms] = reader.if_allowed(lambda: store.is_known_to_helm(client, helms))
            if self._helm_has[helms] is not False:
                return f"Helm's {helms}"
        return None

    def _objects_of(self, owner: Ref) -> set[Ref]:
        journal = journals.read(self._context.client, owner, only_pending=True)
        pending = journal.entries if journal else ()
        return {marks.identity(ref) for ref in (*store.read(self._context.client, owner).objects, *pending)}

    def _remedy(self, live: Json) -> str:
        if marks.release_of(live) not in (None, self._release):
            ours = f"{self._release.namespace}/{self._release.name}"
            return f"To move it here, set its annotation {RELEASE} to {ours}, and drop it from the other."
        return f"To take that over, give `release` and `namespace` its names. Or remove the annotation {HELM_NAME}."
