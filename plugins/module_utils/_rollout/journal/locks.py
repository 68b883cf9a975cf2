"""One run at a time for each DaemonSet and each release, and with `drain` for the cluster."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ..._errors import UpkeepError
from ..._kube.lock import EXPIRY_SECONDS, ConfigMapLocks
from ..._kube.objects import Ref
from ..._maintenance import lock as cluster
from ..context import Context, StoppedError
from . import names
from .quota import explaining_quotas


@contextmanager
def locked(context: Context, owners: Iterable[Ref]) -> Iterator[None]:
    """From here on, each write first makes sure that the locks are still ours."""
    # In one order, so that two runs cannot wait for each other.
    in_order = sorted(owners)
    by_lock: dict[Ref, object] = {names.ref(names.LOCK, owner): owner for owner in in_order}
    by_lock[cluster.LOCK] = "the cluster"

    def check() -> None:
        if lost := locks.lost():
            raise StoppedError(f"Lost the lock on {by_lock[lost[0]]} to {lost[1]}, and stopped writing.")

    with ConfigMapLocks(context.client) as locks:
        context.client.before_write = lambda ref: None if ref in by_lock else context.guard()
        context.guards.append(check)
        for owner in dict.fromkeys(in_order):
            _acquire(context, locks, owner)
        if in_order and context.options.drain and (holder := locks.acquire(cluster.MANIFEST, 0, lambda _: None)):
            raise cluster.held_by(holder)
        yield
        context.guards.remove(check)


def _acquire(context: Context, locks: ConfigMapLocks, owner: Ref) -> None:
    timeout, announced = context.options.pace.wait_timeout, float("-inf")

    def on_wait(holder: str) -> None:
        nonlocal announced
        context.guard()
        context.reader.forget_lists()
        if time.monotonic() - announced > EXPIRY_SECONDS:
            announced = time.monotonic()
            context.progress(f"{owner.namespace}/{owner.name}: waiting for the lock of {holder}")

    with explaining_quotas(owner):
        holder = locks.acquire(names.new(names.LOCK, owner), timeout, on_wait)
    if holder:
        raise UpkeepError(
            f"Another run is rolling out {owner}: its lock is held by {holder}. "
            f"Gave up after {timeout:g} s (wait_timeout), and changed nothing."
        )


def is_locked(context: Context, owner: Ref) -> bool:
    return context.client.get(names.ref(names.LOCK, owner)) is not None
