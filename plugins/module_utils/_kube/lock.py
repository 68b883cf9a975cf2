"""Locks that a run holds while it writes. Each is a ConfigMap, because OpenShift 3.11 has no Leases."""

from __future__ import annotations

import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timezone

from .._errors import UpkeepError
from .client import ApiError, Client
from .clock import Moment
from .objects import Json, Ref, dig, merge_patch
from .wait import wait_for

EXPIRY_SECONDS = 15.0  # unchanged for this long, by our own clock, and its holder is taken to be dead
_RENEW_SECONDS = 4.0
_TRUSTED_SECONDS = 10.0
_RELEASE_SECONDS = 5.0  # enough to sit out throttling; a lock that stays expires by itself


class ConfigMapLocks:
    """A context manager, which keeps the acquired locks alive and releases them."""

    def __init__(self, client: Client, holder: str | None = None) -> None:
        self._client = client
        since = datetime.now(timezone.utc).isoformat(timespec="seconds")
        self._holder = f"{holder or f'process {os.getpid()}'} on {socket.gethostname()}, since {since}"
        self.token = secrets.token_hex(8)
        self._held: dict[Ref, Json] = {}
        self._dead_tokens: set[str] = set()
        self._renewed_at = Moment.now()
        self._lost: tuple[Ref, str] | None = None
        self._renewing = threading.Lock()
        self._released = threading.Event()

    def __enter__(self) -> ConfigMapLocks:
        threading.Thread(target=self._keep_alive, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._released.set()
        self._client.transport.patience = _RELEASE_SECONDS
        with suppress(UpkeepError):
            if self._held and not self.lost():
                for lock in self._held.values():
                    self._release(lock)

    def acquire(self, config_map: Json, timeout: float, on_wait: Callable[[str], None]) -> str | None:
        """Returns who holds the lock, if a live run still does after the time-out. `on_wait` is told the same."""
        ref, deadline = Ref.of(config_map), time.monotonic() + timeout
        lock = self._claim(config_map, None)
        while lock is None or token_of(lock) != self.token:
            if lock is None or token_of(lock) in self._dead_tokens:
                lock = self._claim(config_map, lock)
                continue
            on_wait(holder_of(lock))
            if self._stays_unchanged(lock):
                expired, lock = token_of(lock), self._claim(config_map, lock)
                if token_of(lock) == self.token:  # or its holder has just woken up
                    self._dead_tokens.add(expired)
                continue
            lock = self._client.get(ref)
            if lock and time.monotonic() > deadline:
                return holder_of(lock)
        with self._renewing:
            self._held[ref] = lock
        return None

    def lost(self) -> tuple[Ref, str] | None:
        """The lock that is no longer ours, and who has it. Asks the server unless it was renewed a moment ago."""
        if Moment.now().since(self._renewed_at) > _TRUSTED_SECONDS:
            self._renew()
        return self._lost

    def _claim(self, config_map: Json, replacing: Json | None) -> Json | None:
        """Tries to write our name, and returns the lock as it then is."""
        data = {"version": "1", "holder": self._holder, "token": self.token, "renewed": f"{time.time():.3f}"}
        metadata = {"resourceVersion": dig(replacing, "metadata", "resourceVersion"), "managedFields": None}
        body = merge_patch(config_map, {"metadata": metadata, "data": data})
        try:
            return self._client.replace(body) if replacing else self._client.create(body)
        except ApiError as error:
            # A full quota refuses a ConfigMap before the server sees that it exists.
            if not replacing and error.status == 403 and (lock := self._client.get(Ref.of(body))):
                return lock
            if error.status != 409 and not (replacing and error.status == 404):
                raise
        return self._client.get(Ref.of(body))

    def _release(self, lock: Json | None) -> None:
        """A lock that was taken over keeps its UID, so only its resourceVersion tells."""
        while lock and token_of(lock) == self.token:
            ref, metadata = Ref.of(lock), lock["metadata"]
            if self._client.delete(ref, uid=metadata["uid"], version=metadata["resourceVersion"]):
                return
            lock = self._client.get(ref)

    def _stays_unchanged(self, lock: Json) -> bool:
        return not wait_for(
            self._client, Ref.of(lock), lambda now: dig(now, "data") != lock.get("data"), EXPIRY_SECONDS
        )

    def _keep_alive(self) -> None:
        while not self._released.wait(_RENEW_SECONDS):
            with suppress(UpkeepError):  # the next write tries again, and reports it
                self._renew()

    def _renew(self) -> None:
        with self._renewing:
            started = Moment.now()
            for ref, held in self._held.items():
                lock = self._claim(held, held)
                if lock is None and self._released.is_set():
                    return
                if lock is None or token_of(lock) != self.token:
                    self._lost = (ref, holder_of(lock))
                    return
                self._held[ref] = lock
            self._renewed_at = started


def token_of(lock: Json | None) -> str:
    return str(dig(lock, "data", "token"))


def holder_of(lock: Json | None) -> str:
    return str(dig(lock, "data", "holder") or "someone who deleted it")
