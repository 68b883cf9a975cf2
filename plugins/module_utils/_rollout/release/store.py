"""A release's history, kept in Secrets. docs/formats.md gives the format."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..._errors import UpkeepError
from ..._kube.client import Client
from ..._kube.objects import RELEASE, Ref, merge_patch, release_ref, selector_text
from ..journal import names, parts
from ..journal.names import HISTORY
from .history import REVISIONS_KEPT, History, Recorded, Revision

VERSION = 1


def read(client: Client, release: Ref) -> History:
    """Empty if there is none."""
    ref = names.ref(HISTORY, release)
    secret = client.get(ref)
    if secret is None:
        return History(release)
    with _explaining_damage(release):
        head = json.loads(parts.value_of(secret, "head"))
        if head["version"] != VERSION:
            raise UpkeepError(
                f"{ref} is a history of version {head['version']}, from a newer release of upkeep.cluster. "
                "Upgrade the collection."
            )
        revisions = [Revision(**each) for each in head["revisions"]]
        objects = read_objects(client, release, revisions[-1])
        return History(release, revisions, objects, [Ref(*each) for each in head["dropped"]], head["jobs"])


def read_objects(client: Client, release: Ref, revision: Revision) -> dict[Ref, Recorded]:
    with _explaining_damage(release):
        secrets = [client.get(names.ref(HISTORY, release, suffix)) for suffix in revision.parts]
        return {Ref.of(each["manifest"]): Recorded(**each) for each in parts.joined(secrets, "objects")}


def add_revision(
    client: Client, history: History, objects: Sequence[Recorded], time: str, returned_to: int | None
) -> None:
    """The head goes after the parts, so that a kill leaves a whole history with or without this revision."""
    release, chunks = history.release, parts.split([each._asdict() for each in objects])
    suffixes = parts.new_suffixes(len(chunks))
    for suffix, chunk in zip(suffixes, chunks, strict=True):
        client.put(names.new(HISTORY, release, suffix, data={"objects": chunk}))
    revision = Revision(history.next_number, time, returned_to, suffixes)
    history.revisions = [*history.revisions, revision][-REVISIONS_KEPT:]
    history.objects = {Ref.of(each.manifest): each for each in objects}
    write_head(client, history)
    parts.delete_all(client, HISTORY, release, but=["", *(part for each in history.revisions for part in each.parts)])


def write_head(client: Client, history: History) -> None:
    revisions = [each._asdict() for each in history.revisions]
    head = {"version": VERSION, "revisions": revisions, "dropped": history.dropped, "jobs": history.jobs}
    secret = names.new(HISTORY, history.release, data={"head": parts.encoded(json.dumps(head).encode())})
    client.put(merge_patch(secret, {"metadata": {"labels": {RELEASE: history.release.name}}}))


def delete(client: Client, release: Ref) -> None:
    client.delete(names.ref(HISTORY, release))
    parts.delete_all(client, HISTORY, release, but=[])


def releases(client: Client, namespace: str | None) -> list[Ref]:
    heads = client.list("v1", "Secret", namespace, RELEASE)
    found = {release_ref(Ref.of(each).namespace, each["metadata"]["labels"][RELEASE]) for each in heads}
    return sorted(found, key=lambda release: (release.namespace, release.name))


def is_known_to_helm(client: Client, release: Ref) -> bool:
    selector = selector_text({"matchLabels": {"owner": "helm", "name": release.name}})
    path = client.discovery.path("v1", "Secret", release.namespace)
    query = {"labelSelector": f"{selector},status!=uninstalled", "limit": 1}
    return bool(client.request("GET", path, query=query, doing=f"list Helm's records of {release}")["items"])


@contextmanager
def _explaining_damage(release: Ref) -> Iterator[None]:
    try:
        yield
    except parts.DAMAGE:
        raise UpkeepError(
            f"The history {names.ref(HISTORY, release)} is damaged, or lacks a part. Deleting it gives up the old "
            "revisions, and the pruning of what they had. The next run then starts at revision 1."
        ) from None
