"""One run at a time for each DaemonSet. The lock is a ConfigMap, because OpenShift 3.11 has no Leases."""

from __future__ import annotations

import os
import secrets
import socket
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timezone

from ..._errors import UpkeepError
from ..._kube.client import ApiError
from ..._kube.objects import Json, Ref, dig
from ..._kube.wait import wait_for
from ..context import Context, StoppedError
from . import names

EXPIRY_SECONDS = 15.0  # unchanged for this long, by our own clock, and its holder is taken to be dead
_RENEW_SECONDS = 4.0
_TRUSTED_SECONDS = 10.0
_RELEASE_SECONDS = 5.0  # enough to sit out throttling; a lock that stays expires by itself


class Locks:
    def __init__(self, context: Context, daemonsets: Iterable[Ref]) -> None:
        self._context, self._client = context, context.client
        self._daemonsets = sorted(set(daemonsets))  # one order, so that two runs cannot wait for each other
        since = datetime.now(timezone.utc).isoformat(timespec="seconds")
        self._holder = f"process {os.getpid()} on {socket.gethostname()}, since {since}"
        self._token = secrets.token_hex(8)
        self._held: dict[Ref, Json] = {}
        self._dead_tokens: set[str] = set()
        self._renewed_at = time.monotonic()
        self._lost: str | None = None
        self._renewing = threading.Lock()
        self._released = threading.Event()

    def __enter__(self) -> Locks:
        threading.Thread(target=self._keep_alive, daemon=True).start()
        self._client.before_write = self._before_write
        self._context.guards.append(self._check)
        try:
            for daemonset in self._daemonsets:
                lock = self._acquire(daemonset)
                with self._renewing:
                    self._held[daemonset] = lock
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._released.set()
        self._client.transport.patience = _RELEASE_SECONDS
        with suppress(UpkeepError):
            self._check()
            for lock in self._held.values():
                self._client.delete(Ref.of(lock), uid=lock["metadata"]["uid"])

    def _before_write(self, ref: Ref) -> None:
        if all(ref != names.ref(names.LOCK, daemonset) for daemonset in self._daemonsets):
            self._context.guard()

    def _check(self) -> None:
        if time.monotonic() - self._renewed_at > _TRUSTED_SECONDS:
            self._renew()
        if self._lost:
            raise StoppedError(self._lost)

    def _body(self, daemonset: Ref, replacing: Json | None = None) -> Json:
        data = {"version": "1", "holder": self._holder, "token": self._token, "renewed": f"{time.time():.3f}"}
        body = names.new(names.LOCK, daemonset, data=data)
        if replacing:
            body["metadata"]["resourceVersion"] = replacing["metadata"]["resourceVersion"]
        return body

    def _claim(self, daemonset: Ref, replacing: Json | None) -> Json | None:
        """Tries to write our name, and returns the lock as it then is."""
        try:
            body = self._body(daemonset, replacing)
            return self._client.replace(body) if replacing else self._client.create(body)
        except ApiError as error:
            if error.status != 409 and not (replacing and error.status == 404):
                raise
        return self._client.get(names.ref(names.LOCK, daemonset))

    def _acquire(self, daemonset: Ref) -> Json:
        timeout = self._context.options.pace.wait_timeout
        deadline, announced = time.monotonic() + timeout, float("-inf")
        lock = self._claim(daemonset, None)
        while lock is None or _token(lock) != self._token:
            self._context.guard()
            if lock is None or _token(lock) in self._dead_tokens:
                lock = self._claim(daemonset, lock)
                continue
            holder = dig(lock, "data", "holder")
            if time.monotonic() - announced > EXPIRY_SECONDS:
                announced = time.monotonic()
                self._context.progress(f"{daemonset.namespace}/{daemonset.name}: waiting for the lock of {holder}")
            if self._stays_unchanged(lock):
                self._dead_tokens.add(_token(lock))
                continue
            lock = self._client.get(Ref.of(lock))
            if lock and time.monotonic() > deadline:
                raise UpkeepError(
                    f"Another run is rolling out {daemonset}: its lock is held by {holder}. "
                    f"Gave up after {timeout:g} s (wait_timeout), and changed nothing."
                )
        return lock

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
            started = time.monotonic()
            for daemonset, held in self._held.items():
                lock = self._claim(daemonset, held)
                if lock is None and self._released.is_set():
                    return
                if lock is None or _token(lock) != self._token:
                    holder = dig(lock, "data", "holder") or "someone who deleted it"
                    self._lost = f"Lost the lock on {daemonset} to {holder}, and stopped writing."
                    return
                self._held[daemonset] = lock
            self._renewed_at = started


def _token(lock: Json) -> str:
    return str(dig(lock, "data", "token"))


def is_locked(context: Context, daemonset: Ref) -> bool:
    return context.client.get(names.ref(names.LOCK, daemonset)) is not None
