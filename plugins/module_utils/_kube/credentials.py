"""What proves who the user is: a token, a password or a client certificate, and where it comes from."""

from __future__ import annotations

import base64
import json
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .._errors import UpkeepError
from . import kubeconfig
from .connection import KeyPair
from .objects import Json

_TOKEN_FILE_SECONDS = 60.0


@dataclass(frozen=True, repr=False)
class Credential:
    """`expiry` is on the wall clock, which goes on while a laptop sleeps."""

    authorization: str | None = None
    key_pair: KeyPair | None = None
    expiry: float = math.inf


def stored(user: Json) -> Credential:
    """What a kubeconfig's user holds, or names a file for. As in kubectl, tokenFile beats token."""
    key_pair, token, expiry = _key_pair(user), user.get("token"), math.inf
    if "tokenFile" in user:
        token, expiry = _read_token(user["tokenFile"], token), time.time() + _TOKEN_FILE_SECONDS
    if token:
        return Credential(bearer(token), key_pair, expiry)
    if "username" in user:
        return Credential(basic(user["username"], user.get("password", "")), key_pair)
    return Credential(None, key_pair)


def bearer(token: str) -> str:
    token = token.strip()
    if not (token.isascii() and token.isprintable()):  # Python's own complaint would quote it
        raise UpkeepError("The token has a line break or another character that cannot be sent.")
    return f"Bearer {token}"


def basic(username: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()


def claims(token: str) -> Mapping[str, object] | None:
    """Those of a JSON web token, unverified. None for any other token."""
    with suppress(ValueError):
        _, payload, _ = token.split(".")
        decoded = json.loads(base64.urlsafe_b64decode(payload + "=="))
        return decoded if isinstance(decoded, dict) else None
    return None


def _read_token(path: str, fallback: str | None) -> str:
    try:
        token, problem = Path(path).read_text(encoding="utf-8-sig", errors="replace").strip(), "it is empty"
    except OSError as error:
        token, problem = "", str(error.strerror)
    if usable := token or fallback:
        return usable
    raise UpkeepError(f"Cannot read the tokenFile {kubeconfig.shown(path)}: {problem}.")


def _key_pair(user: Json) -> KeyPair | None:
    certificate = kubeconfig.content(user, "client-certificate")
    if certificate is None:
        return None
    return KeyPair(certificate, kubeconfig.content(user, "client-key") or b"")  # one file may hold both
