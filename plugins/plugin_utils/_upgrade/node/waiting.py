"""Waits for as long as there is progress, and says what for."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.client import ApiError
from ....module_utils._kube.wait import poll_until
from ..pods import NAMES_SHOWN

REMINDER_SECONDS = 30


def wait_until_healthy(
    look: Callable[[], Iterable[str]],
    target: str | None,
    say: Callable[[str], None],
    *,
    patience: float,
    steady: float = 0,
    pause: float = 0.5,
    is_settled: Callable[[], bool] = lambda: False,
) -> None:
    """`look` yields what lacks. Returns once nothing has for `steady` seconds, or nothing does and it `is_settled`."""
    progressed = reminded = well_since = time.monotonic()
    fewest = math.inf

    def lacks() -> list[str]:
        nonlocal fewest, progressed
        try:
            lacking = list(look())
        except ApiError as error:
            return [error.message]
        if len(lacking) < fewest:
            fewest, progressed = len(lacking), time.monotonic()
        return lacking

    def is_over(lacking: list[str]) -> bool:
        nonlocal reminded, well_since
        now, shown = time.monotonic(), "; ".join(lacking[:NAMES_SHOWN])
        if not lacking:
            return now - well_since >= steady or is_settled()
        well_since = now + pause
        if now - progressed > patience:
            state = f"healthy on {target}" if target else "healthy"
            raise UpkeepError(f"Not {state} after {patience:.0f} s: {shown}.", lacking=lacking)
        if now - reminded > REMINDER_SECONDS:
            say(f"Waiting: {shown}")
            reminded = now
        return False

    poll_until(lacks, is_over, math.inf, pause)
