"""Waiting: by a watch where one object tells, and by polling where none does."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

from .client import Client
from .lists import Source
from .objects import Json, Ref
from .watch import Watch

Seen = TypeVar("Seen")


def wait_for(client: Client, ref: Ref, reached: Callable[[Json | None], bool], timeout: float) -> bool:
    """Waits until `reached` holds for an object, which is None while it does not exist. Only watched time counts."""
    if reached(client.get(ref)):
        return True
    with Watch(client) as watch:
        states = watch.follow(Source.of(ref)) or [None]
        deadline = watch.clock.now + timeout
        while not any(reached(state) for state in states):
            if watch.clock.now >= deadline:
                return reached(client.get(ref))
            states = [None if change.gone else change.value for change in watch.changes(deadline - watch.clock.now)]
    return True


def poll_until(look: Callable[[], Seen], reached: Callable[[Seen], object], timeout: float, pause: float = 0.5) -> Seen:
    """Returns the last look: the one that `reached` accepts, or the first after the time-out."""
    deadline = time.monotonic() + timeout
    while not reached(seen := look()) and time.monotonic() < deadline:
        time.sleep(pause)
    return seen
