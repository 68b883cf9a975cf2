"""What the tasks of one run note about one cluster. Each is a process of its own, so this is a folder."""

from __future__ import annotations

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from ansible import constants

from ...module_utils._kube.objects import Json


class RunState:
    def __init__(self, server: str) -> None:
        # Ansible makes this private folder for each run, and removes it afterwards.
        self._folder = Path(constants.DEFAULT_LOCAL_TMP, f"upkeep-{quote(server, safe='')[:200]}")

    @contextmanager
    def turn(self, name: str) -> Iterator[None]:
        """One task at a time has it."""
        self._folder.mkdir(exist_ok=True)
        with (self._folder / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    @contextmanager
    def edit(self, name: str) -> Iterator[Json]:
        with self.turn(name):
            value = self._read(name)
            yield value
            (self._folder / f"{name}.json").write_text(json.dumps(value))

    def read(self, name: str) -> Json:
        with self.turn(name):
            return self._read(name)

    def _read(self, name: str) -> Json:
        file = self._folder / f"{name}.json"
        value: Json = json.loads(file.read_text()) if file.exists() else {}
        return value
