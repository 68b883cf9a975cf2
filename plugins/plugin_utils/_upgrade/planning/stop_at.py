"""Whether another batch fits before `upkeep_stop_at`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple


class Start(NamedTuple):
    time: float
    work: str  # batches of the same work are expected to take alike


def expected_seconds(starts: Sequence[Start]) -> float:
    """For the last of these: the longest earlier batch of its work, or else of any. The first has none to go by."""
    lengths = [(start.work, following.time - start.time) for start, following in pairwise(starts)]
    alike = [seconds for work, seconds in lengths if work == starts[-1].work]
    return max(alike or [seconds for _, seconds in lengths], default=0)
