"""The check `command`: a program exits 0."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from .._errors import UpkeepError
from .check import Check, Sample, Scope, Surroundings

_GUARD_SECONDS = 0.5
_READ_BYTES = 2**20  # of its output's end


@dataclass(frozen=True)
class CommandCheck(Check):
    """Its arguments may hold a password, so only the program is ever named."""

    kind = "command"
    argv: tuple[str, ...]

    @classmethod
    def parse(cls, name: str, timeout: float, given: object) -> CommandCheck:
        if not (isinstance(given, list) and given and all(type(word) in (str, int) for word in given)):
            raise UpkeepError(
                "`command` takes a list of the program and its arguments, such as [sh, -c, 'a | b']. "
                "Quote those that YAML reads as something other than text or a whole number."
            )
        program, *arguments = map(str, given)
        return cls(name, timeout, (os.path.expanduser(program), *arguments))

    @property
    def bound(self) -> str:
        return "exit code 0"

    def verify(self, surroundings: Surroundings, namespaces: Sequence[str]) -> None:
        if not shutil.which(self.argv[0], path=surroundings.environment.get("PATH")):
            raise UpkeepError(f"there is no program {self.argv[0]!r} that this user may run, where the task runs.")

    def samples(
        self, surroundings: Surroundings, scope: Scope, deadline: float, last: Sequence[Sample]
    ) -> list[Sample]:
        subject, seconds = f"the program {self.argv[0]}", max(deadline - time.monotonic(), 1)
        names = {"UPKEEP_NODES": " ".join(scope.nodes), "UPKEEP_PODS": " ".join(scope.pods)}
        with tempfile.TemporaryFile() as output:
            try:
                process = subprocess.Popen(
                    self.argv,
                    env={**surroundings.environment, **names},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                return [Sample(subject, f"no exit code, as it cannot be run ({error})", False)]
            code = _exit_code(process, surroundings, deadline)
            output.seek(max(output.seek(0, os.SEEK_END) - _READ_BYTES, 0))
            said = "" if code == 0 else surroundings.quoted(output.read().decode(errors="replace"), end=True)
        if code is None and last:
            return [each.followed_by(f"no exit code in {seconds:.0f} s") for each in last]
        ending = f"no exit code in {self.timeout:g} s" if code is None else f"exit code {code}"
        return [Sample(subject, ending + (f" and the output '{said}'" if said else ""), code == 0)]


def _exit_code(process: subprocess.Popen[bytes], surroundings: Surroundings, deadline: float) -> int | None:
    """However this ends, nothing that the program started goes on."""
    try:
        while True:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_GUARD_SECONDS)
            surroundings.guard()
            if time.monotonic() > deadline:
                return None
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
