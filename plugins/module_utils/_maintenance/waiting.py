"""Waits for as long as there is progress, and says what for."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable

from .._errors import UpkeepError
from .._kube.client import ApiError
from .._kube.wait import poll_until
from .pods import NAMES_SHOWN

REMINDER_SECONDS = 30
_LONGEST_LOOK_SECONDS = 15


class NotHealthyError(UpkeepError):
    def __init__(self, message: str, lacking: list[str]) -> None:
        super().__init__(message, lacking=lacking)
        self.lacking = lacking


class LookClock:
    """Seconds spent on looking. A process that was suspended for an hour has not watched for an hour."""

    def __init__(self) -> None:
        self.now, self._last = 0.0, time.monotonic()

    def tick(self, *, failed: bool = False) -> float:
        """A look that `failed` counts in full, or a dead API server would be waited for all day."""
        earlier, self._last = self._last, time.monotonic()
        self.now += min(self._last - earlier, math.inf if failed else _LONGEST_LOOK_SECONDS)
        return self.now


def wait_until_healthy(
    look: Callable[[], Iterable[str]],
    target: str | None,
    say: Callable[[str], None],
    *,
    patience: float,
    steady: float = 0,
    pause: float = 0.5,
    is_settled: Callable[[], bool] = lambda: False,
    distance: Callable[[list[str]], int] = len,
) -> None:
    """`look` yields what lacks. Returns once nothing has for `steady` seconds, or nothing does and it `is_settled`.

    A new lowest `distance` is progress.
    """
    clock, least = LookClock(), math.inf
    progressed = reminded = well_since = 0.0

    def lacks() -> list[str]:
        nonlocal least, progressed
        try:
            lacking = list(look())
        except ApiError as error:
            clock.tick(failed=True)
            return [error.message]
        clock.tick()
        if distance(lacking) < least:
            least, progressed = distance(lacking), clock.now
        return lacking

    def is_over(lacking: list[str]) -> bool:
        nonlocal reminded, well_since
        now, shown = clock.now, "; ".join(lacking[:NAMES_SHOWN])
        if not lacking:
            return now - well_since >= steady or is_settled()
        well_since = now + pause
        if now - progressed > patience:
            state = f"healthy on {target}" if target else "healthy"
            raise NotHealthyError(f"Not {state} after {patience:.0f} s: {shown}.", lacking)
        if now - reminded > REMINDER_SECONDS:
            say(f"Waiting: {shown}")
            reminded = now
        return False

    poll_until(lacks, is_over, math.inf, pause)
