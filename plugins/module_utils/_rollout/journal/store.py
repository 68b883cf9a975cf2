"""What is needed to finish or undo a DaemonSet's last rollout, kept in Secrets. docs/rollouts.md gives the format."""

from __future__ import annotations

import base64
import gzip
import json
import secrets

from ..._errors import UpkeepError
from ..._kube.client import Client
from ..._kube.objects import Json, Ref, dig, resource_version, selector_text
from . import names
from .entry import Entry
from .names import JOURNAL
from .state import Journal, State

VERSION = 1
_PART_BYTES = 700_000  # a Secret holds 1 MiB


class DamagedError(UpkeepError):
    pass


def read(client: Client, daemonset: Ref, *, only_pending: bool) -> Journal | None:
    ref = names.ref(JOURNAL, daemonset)
    secret = client.get(ref)
    if secret is None:
        return None
    try:
        head = json.loads(_bytes(secret, "head"))
        if head["version"] != VERSION:
            raise UpkeepError(
                f"{ref} is a journal of version {head['version']}, from a newer release of upkeep.cluster. "
                "Upgrade the collection."
            )
        if only_pending and head["state"] != State.PENDING:
            return None
        parts = [secret, *(client.get(names.ref(JOURNAL, daemonset, suffix)) for suffix in head["parts"])]
        befores = json.loads(gzip.decompress(b"".join(_bytes(part, "before") for part in parts)))
        entries = [
            Entry(Ref(*each["object"]), before, each["written"], each["keys"])
            for each, before in zip(head["entries"], befores, strict=True)
        ]
        return Journal(
            daemonset,
            State(head["state"]),
            head["started"],
            head["peers"],
            {entry.ref: entry for entry in entries},
            head.get("pods"),
            head.get("left_alone"),
            head["parts"],
            resource_version(secret),
        )
    except (ValueError, KeyError, TypeError, OSError, EOFError):
        raise DamagedError(
            f"The journal {ref} is damaged, or lacks a part. Deleting it gives up undoing the last rollout."
        ) from None


def write(client: Client, journal: Journal) -> None:
    """The head goes last and replaces the old one in one write, so that a kill leaves one whole journal."""
    payload = gzip.compress(json.dumps([entry.before for entry in journal.entries.values()]).encode(), 6)
    chunks = [_text(payload[start : start + _PART_BYTES]) for start in range(0, len(payload), _PART_BYTES)]
    batch = secrets.token_hex(4)
    journal.parts = [f"-{batch}-{number}" for number in range(1, len(chunks))]
    for suffix, chunk in zip(journal.parts, chunks[1:], strict=True):
        client.put(names.new(JOURNAL, journal.daemonset, suffix, data={"before": chunk}))
    client.put(names.new(JOURNAL, journal.daemonset, data={"head": _head(journal), "before": chunks[0]}))
    _delete_parts(client, journal.daemonset, keep=["", *journal.parts])


def update(client: Client, journal: Journal) -> None:
    """Saves the state and the signatures. The old objects never change."""
    client.patch(names.ref(JOURNAL, journal.daemonset), {"data": {"head": _head(journal)}})


def delete(client: Client, daemonset: Ref) -> None:
    client.delete(names.ref(JOURNAL, daemonset))
    _delete_parts(client, daemonset, keep=[])


def _delete_parts(client: Client, daemonset: Ref, keep: list[str]) -> None:
    selector = selector_text({"matchLabels": names.labels(JOURNAL, daemonset)})
    found = {Ref.of(secret) for secret in client.list("v1", "Secret", daemonset.namespace, selector)}
    for ref in found - {names.ref(JOURNAL, daemonset, suffix) for suffix in keep}:
        client.delete(ref)


def _head(journal: Journal) -> str:
    head = {
        "version": VERSION,
        "state": journal.state.value,
        "started": journal.started,
        "peers": journal.peers,
        "left_alone": journal.left_alone,
        "pods": journal.pods,
        "parts": journal.parts,
        "entries": [
            {"object": each.ref, "written": each.written, "keys": each.keys} for each in journal.entries.values()
        ],
    }
    return _text(json.dumps(head).encode())


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _bytes(secret: Json | None, key: str) -> bytes:
    return base64.b64decode(dig(secret, "data", key))
