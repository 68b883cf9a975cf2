"""What every part of one task shares."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from .._errors import UpkeepError
from .._kube.apply import Applier
from .._kube.client import Client
from .._kube.objects import Json, Ref
from .options import Options
from .output.result import Outcome
from .reader import Reader
from .verdict.goal import Watched

REMINDER_SECONDS = 25.0  # between progress lines while nothing changes


class StoppedError(UpkeepError):
    """This run may write no more, not even to roll back."""


@dataclass
class Context:
    client: Client
    options: Options
    check_mode: bool
    warn: Callable[[str], None]
    progress: Callable[[str], None]
    # Raises StoppedError once the run is abandoned or has lost a lock.
    guards: list[Callable[[], None]] = field(default_factory=list)
    # Called often while a DaemonSet rolls. Raises if another workload of the release fails meanwhile.
    meanwhile: Callable[[], None] = lambda: None
    environment: Mapping[str, str] = field(default_factory=dict)
    changed: bool = False
    paused: bool = False
    checks: list[Json] = field(default_factory=list)  # what each found
    changes: list[tuple[Json | None, Json | None]] = field(default_factory=list)  # before and after, for the diff
    kept: list[Ref] = field(default_factory=list)
    pruned: list[Ref] = field(default_factory=list)
    revision: int | None = None
    outcomes: dict[Ref, Outcome] = field(default_factory=dict)
    watched: defaultdict[Ref, Watched] = field(default_factory=lambda: defaultdict(Watched))

    def __post_init__(self) -> None:
        self.applier = Applier(self.client, self.warn, read_only=self.check_mode)
        self.reader = Reader(self.client, self.warn, self.options.release)
        self._epoch = time.time() - time.monotonic()
        self.started = self.now()

    def keep(self, *refs: Ref) -> None:
        self.kept += [ref for ref in refs if ref not in self.kept]

    def now(self) -> float:
        """Seconds since the epoch, on a clock that never jumps."""
        return self._epoch + time.monotonic()

    def guard(self) -> None:
        for guard in self.guards:
            guard()
