"""Which objects a release is to have: those of the task, or those of a revision on record."""

from __future__ import annotations

from collections.abc import Sequence

from ..._errors import UpkeepError
from ..._kube.objects import Ref
from ..._manifest import hooks
from ..._manifest.documents import Document
from ..context import Context
from ..journal import store as journals
from ..release import drift, marks, store
from . import apply_order
from .release_plan import ReleasePlan
from .resolve import resolve


def read_release(context: Context, ref: Ref) -> ReleasePlan:
    release = ReleasePlan(store.read(context.client, ref), journals.read(context.client, ref, only_pending=False))
    context.revision = release.history.number
    context.reader.secrets.note(release.history.manifests.values())
    context.reader.secrets.note(entry.before for entry in (release.journal.entries.values() if release.journal else ()))
    return release


def choose_objects(context: Context, release: ReleasePlan, documents: Sequence[Document]) -> list[Document]:
    if context.options.state == "rolled_back":
        documents = _of_old_revision(context, release)
    elif not documents:
        documents = _as_they_are(release)
    release.manifests = {Ref.of(body): body for _, body in documents}
    if context.options.state == "rolled_back":
        _spare_drift(context, release)
    _check_not_empty(release)
    return list(documents)


def _as_they_are(release: ReleasePlan) -> list[Document]:
    if release.pending and release.attempt and release.attempt.is_revision:
        raise UpkeepError(
            f"The last rollout of {release.ref} is unfinished. Run its task again, or use `state: rolled_back`."
        )
    if not release.history.number:
        raise UpkeepError(f"There is no {release.ref}: no revision of it is on record.")
    release.untouched = set(release.history.objects)
    return [Document("definition", body) for body in release.history.manifests.values()]


def _of_old_revision(context: Context, release: ReleasePlan) -> list[Document]:
    history = release.history
    revision = history.to_return_to(context.options.revision)
    release.returns_to = revision.number
    old = {ref: each.manifest for ref, each in store.read_objects(context.client, release.ref, revision).items()}
    newer = {marks.identity(ref): body for ref, body in history.manifests.items()}
    for ref in filter(apply_order.is_never_taken_back, list(old)):
        stays = newer.get(marks.identity(ref))
        if stays is None and not (context.reader.serves(ref) and context.reader.get(ref)):
            continue
        if stays != old[ref]:
            context.warn(apply_order.why_it_stays(ref))
            context.keep(ref)
        old[ref] = stays or old[ref]
        release.untouched.add(Ref.of(old[ref]))
    return resolve(context, [Document(f"revision {revision.number}", body) for body in old.values()])


def _spare_drift(context: Context, release: ReleasePlan) -> None:
    """A rollback restores only what nobody has changed since."""
    entries, obstacles = release.pending.entries if release.pending else {}, []
    for ref, recorded in release.history.objects.items():
        if ref in release.untouched or hooks.is_run(recorded.manifest) or not context.reader.serves(ref):
            continue
        live = context.reader.get(ref)
        if not (found := drift.of(recorded, live)) or (ref in entries and entries[ref].has_written(live)):
            continue
        if release.manifests.get(ref) == recorded.manifest:
            release.untouched.add(ref)
            context.warn(f"{ref} {found} since revision {release.history.number}, and is left as it is.")
        elif ref in release.manifests or (live and not apply_order.holds_data(ref)):
            obstacles.append(f"{ref} {found}")
    if obstacles:
        raise UpkeepError(
            f"Cannot roll back, and changed nothing: since revision {release.history.number}, someone else has changed "
            f"{release.ref}: {'; '.join(obstacles)}. To overwrite that, roll out the old manifests."
        )


def _check_not_empty(release: ReleasePlan) -> None:
    lasting = [ref for ref, body in release.manifests.items() if not hooks.is_run(body)]
    earlier = [ref for ref, body in release.history.manifests.items() if not hooks.is_run(body)]
    is_emptied = all(map(marks.is_shared, lasting)) and not all(map(marks.is_shared, earlier))
    if not lasting or is_emptied:
        raise UpkeepError(
            f"{release.ref} would hold no objects but hooks, CRDs and Namespaces, so nothing was changed. "
            "Check its values. To remove it, use `state: absent`."
        )
