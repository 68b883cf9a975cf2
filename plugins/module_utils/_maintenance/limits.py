"""How long node maintenance waits, and for what. Pure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Limits(NamedTuple):
    wait_timeout: float  # without progress
    drain_timeout: float | None = None  # for a whole drain; without it, only a lack of progress ends one
    ignored_workloads: Sequence[str] = ()
    # What the operator can do instead of mending the cause, in the words of whoever has these settings.
    to_wait_longer: str = "raise wait_timeout"
    to_ignore: str = "drain the node by hand"
