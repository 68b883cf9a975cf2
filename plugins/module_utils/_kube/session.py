"""Keeps one task logged in: fetches a credential once, and again when it has expired or was rejected."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

from .._errors import UpkeepError
from . import access, credentials, exec_plugin
from .auth_provider import AuthProvider
from .connection import Connection, as_header
from .credentials import Credential
from .objects import FIELD_MANAGER, Json

_RETRY_SECONDS = 5.0


class Login(NamedTuple):
    credential: Credential
    connection: Connection
    headers: tuple[tuple[str, str], ...]
    renewal_error: str | None = None


class Session:
    def __init__(self, auth: Json, environment: Mapping[str, str]) -> None:
        self._auth, self._environment = auth, environment
        self.access = access.resolve(auth, environment)
        self._provider: AuthProvider | None = None
        self._lock = threading.Lock()
        self._login = self._log_in(None)

    def login(self) -> Login:
        login = self._login
        return login if time.time() < login.credential.expiry else self._replace(login, reread=False)

    def after_rejection(self, rejected: Login) -> Login:
        return self._replace(rejected, reread=True)

    def _replace(self, old: Login, reread: bool) -> Login:
        """Threads that ask at once share one attempt.

        If it fails, the old credential stays: the network may be down, and the server will tell whether it is valid.
        """
        with self._lock:
            if self._login is old:
                try:
                    if reread:
                        self._reread()
                    self._login = self._log_in(None if reread else old)
                except UpkeepError as error:
                    credential = replace(old.credential, expiry=time.time() + _RETRY_SECONDS)
                    self._login = old._replace(credential=credential, renewal_error=error.message)
            return self._login

    def _reread(self) -> None:
        """Takes up renewed credentials, but never another context, server or impersonation in the middle of a task."""
        old = self.access
        with suppress(UpkeepError):
            new = access.resolve(self._auth | ({"context": old.context} if old.context else {}), self._environment)
            if (new.server, new.user.name, new.impersonation) == (old.server, old.user.name, old.impersonation):
                self.access, self._provider = new, self._provider if new.user == old.user else None

    def _log_in(self, old: Login | None) -> Login:
        credential, target = self._credential(), self.access
        if old and old.credential.key_pair == credential.key_pair:
            connection = old.connection
        else:
            connection = Connection(target.server, target.cluster, credential.key_pair, self._auth, self._environment)
        return Login(credential, connection, tuple(_headers(credential, target.impersonation)))

    def _credential(self) -> Credential:
        """As in kubectl, what the user entry holds itself makes its plugin needless."""
        user = self.access.user.fields
        credential = credentials.stored(user)
        if "auth-provider" in user and not credential.authorization:
            self._provider = self._provider or AuthProvider(self.access, self._auth, self._environment)
            return replace(self._provider.credential(), key_pair=credential.key_pair)
        if "exec" in user and not (credential.authorization or credential.key_pair):
            return exec_plugin.run(self.access, self._environment)
        return credential


def _headers(credential: Credential, impersonation: Json) -> Iterator[tuple[str, str]]:
    yield "User-Agent", FIELD_MANAGER
    if credential.authorization:
        yield "Authorization", credential.authorization
    values = {
        "User": [impersonation.get("as")],
        "Uid": [impersonation.get("as-uid")],
        "Group": impersonation.get("as-groups", ()),
        **{f"Extra-{quote(key, safe='')}": extra for key, extra in impersonation.get("as-user-extra", {}).items()},
    }
    for name, texts in values.items():
        for text in (text.strip() for text in texts if text is not None):
            # The server takes an empty Impersonate-User for none, and the request would be the real user's.
            if not text.isprintable() or (name == "User" and not text):
                raise UpkeepError(f"Cannot impersonate {text!r}: it is blank, or has a character that cannot be sent.")
            yield f"Impersonate-{name}", as_header(text)
