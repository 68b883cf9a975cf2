"""Time as this process has lived it. No other machine's clock comes into it."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import NamedTuple

LONGEST_WAIT_SECONDS = 1.0  # between two ticks of a WatchedClock
_INTERRUPTION_SECONDS = 2.5


class Moment(NamedTuple):
    """By two clocks, because the monotonic one stands still while a laptop sleeps."""

    monotonic: float
    wall: float

    @classmethod
    def now(cls) -> Moment:
        return cls(time.monotonic(), time.time())

    def since(self, earlier: Moment) -> float:
        return max(self.monotonic - earlier.monotonic, self.wall - earlier.wall)


class WatchedClock:
    """Runs only while the cluster is watched: not while the process is suspended, or waits for the API server."""

    def __init__(self, read: Callable[[], Moment] = Moment.now) -> None:
        self._read, self._last = read, read()
        self.now = self._last.monotonic
        self.was_interrupted = False

    def tick(self, *, watching: bool) -> None:
        earlier, self._last = self._last, self._read()
        if self._last.since(earlier) > _INTERRUPTION_SECONDS:
            self.was_interrupted = True
        elif watching:
            self.now += self._last.monotonic - earlier.monotonic

    def resume(self) -> None:
        """Once the cluster has been read anew."""
        self._last, self.was_interrupted = self._read(), False
