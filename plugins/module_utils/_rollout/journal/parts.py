"""A value that may be too large for one Secret."""

from __future__ import annotations

import base64
import gzip
import json
import secrets
import zlib
from collections.abc import Iterable
from typing import Any

from ..._kube.client import Client
from ..._kube.objects import Json, Ref, dig, selector_text
from . import names

DAMAGE = (ValueError, LookupError, TypeError, OSError, EOFError, zlib.error)  # what reading may raise
_PART_BYTES = 700_000  # a Secret holds 1 MiB


def split(value: object) -> list[str]:
    payload = gzip.compress(json.dumps(value).encode(), 6)
    return [encoded(payload[start : start + _PART_BYTES]) for start in range(0, len(payload), _PART_BYTES)]


def joined(parts: Iterable[Json | None], key: str) -> Any:
    return json.loads(gzip.decompress(b"".join(value_of(part, key) for part in parts)))


def new_suffixes(count: int) -> list[str]:
    """Never those in use, which must stay whole until the head is replaced."""
    batch = secrets.token_hex(4)
    return [f"-{batch}-{number}" for number in range(1, count + 1)]


def delete_all(client: Client, purpose: str, owner: Ref, *, but: list[str]) -> None:
    selector = selector_text({"matchLabels": names.labels(purpose, owner)})
    found, _ = client.snapshot("v1", "Secret", owner.namespace, {"labelSelector": selector}, Ref.of)
    for ref in set(found) - {names.ref(purpose, owner, suffix) for suffix in but}:
        client.delete(ref)


def encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def value_of(secret: Json | None, key: str) -> bytes:
    return base64.b64decode(dig(secret, "data", key))
