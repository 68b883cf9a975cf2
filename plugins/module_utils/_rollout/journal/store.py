"""What is needed to finish or undo the last rollout, kept in Secrets. docs/formats.md gives the format."""

from __future__ import annotations

import json
from dataclasses import asdict

from ..._errors import UpkeepError
from ..._kube.client import Client
from ..._kube.objects import Json, Ref, resource_version
from . import names, parts
from .entry import Entry
from .names import JOURNAL
from .state import Attempt, Journal, State

VERSION = 1


class DamagedError(UpkeepError):
    pass


def read(client: Client, owner: Ref, *, only_pending: bool) -> Journal | None:
    ref = names.ref(JOURNAL, owner)
    secret = client.get(ref)
    if secret is None:
        return None
    try:
        head = json.loads(parts.value_of(secret, "head"))
        if head["version"] != VERSION:
            raise UpkeepError(
                f"{ref} is a journal of version {head['version']}, from a newer release of upkeep.cluster. "
                "Upgrade the collection."
            )
        if only_pending and head["state"] != State.PENDING:
            return None
        secrets = [secret, *(client.get(names.ref(JOURNAL, owner, suffix)) for suffix in head["parts"])]
        entries = [
            Entry(
                Ref(*each["object"]), before, each["written"], each["keys"], each.get("shared", {}), each.get("down", 0)
            )
            for each, before in zip(head["entries"], parts.joined(secrets, "before"), strict=True)
        ]
        return Journal(
            owner,
            State(head["state"]),
            head["started"],
            head["peers"],
            {entry.ref: entry for entry in entries},
            head.get("pods"),
            head.get("left_alone"),
            head["parts"],
            resource_version(secret),
            Attempt(**head["release"]) if "release" in head else None,
        )
    except parts.DAMAGE:
        raise DamagedError(
            f"The journal {ref} is damaged, or lacks a part. Deleting it gives up undoing the last rollout."
        ) from None


def write(client: Client, journal: Journal) -> None:
    """The head goes last and replaces the old one in one write, so that a kill leaves one whole journal."""
    first, *others = parts.split([entry.before for entry in journal.entries.values()])
    journal.parts = parts.new_suffixes(len(others))
    for suffix, chunk in zip(journal.parts, others, strict=True):
        client.put(names.new(JOURNAL, journal.owner, suffix, data={"before": chunk}))
    client.put(names.new(JOURNAL, journal.owner, data={"head": _head(journal), "before": first}))
    parts.delete_all(client, JOURNAL, journal.owner, but=["", *journal.parts])


def update(client: Client, journal: Journal) -> None:
    """Saves the state and the signatures. The old objects stay as they are."""
    client.patch(names.ref(JOURNAL, journal.owner), {"data": {"head": _head(journal)}})


def delete(client: Client, owner: Ref) -> None:
    client.delete(names.ref(JOURNAL, owner))
    parts.delete_all(client, JOURNAL, owner, but=[])


def _head(journal: Journal) -> str:
    head = {
        "version": VERSION,
        "state": journal.state.value,
        "started": journal.started,
        "peers": journal.peers,
        "left_alone": journal.left_alone,
        "pods": journal.pods,
        "parts": journal.parts,
        "entries": [_entry(each) for each in journal.entries.values()],
        **({"release": asdict(journal.attempt)} if journal.attempt else {}),
    }
    return parts.encoded(json.dumps(head).encode())


def _entry(entry: Entry) -> Json:
    optional = {name: value for name, value in (("shared", entry.shared), ("down", entry.down)) if value}
    return {"object": entry.ref, "written": entry.written, "keys": entry.keys, **optional}
