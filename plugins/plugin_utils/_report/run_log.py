"""Where the tasks of one run leave their events. Every task is a process of its own, so this is a folder."""

from __future__ import annotations

import fcntl
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from .events import Event, Run, Snapshot


class RunLog:
    """Adding an event costs the same however many there are."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._run = folder / "run.json"
        self._before = folder / "before.json"
        self._events = folder / "events.jsonl"

    def begin(self, describe: Callable[[], Run]) -> None:
        """The first task to call this names the run."""
        with self._locked():
            if not self._run.exists():
                self._run.write_text(json.dumps(asdict(describe())))

    def keep_first_snapshot(self, take: Callable[[], Snapshot]) -> None:
        with self._locked():
            if not self._before.exists():
                self._before.write_text(json.dumps(asdict(take())))

    def add(self, event: Event) -> None:
        with self._locked(), self._events.open("a") as stream:
            stream.write(json.dumps(asdict(event)) + "\n")

    def run(self) -> Run:
        return Run(**json.loads(self._run.read_text()))

    def first_snapshot(self) -> Snapshot:
        return Snapshot(**json.loads(self._before.read_text())) if self._before.exists() else Snapshot()

    def events(self) -> list[Event]:
        if not self._events.exists():
            return []
        # What follows the last newline is empty, or was cut short by an interrupt.
        return [Event(**json.loads(line)) for line in self._events.read_text().split("\n")[:-1]]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._folder.mkdir(exist_ok=True)
        with (self._folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
