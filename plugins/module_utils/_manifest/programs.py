"""Runs a program that makes manifests."""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from .._errors import UpkeepError
from .limits import Budget

_SECONDS = 300


class ProgramError(UpkeepError):
    """The message is the program's own."""


def output_of(command: Sequence[str], environment: Mapping[str, str]) -> str:
    name, budget = Path(command[0]).name, Budget()
    with tempfile.TemporaryFile() as output:
        try:
            done = subprocess.run(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise ProgramError(f"{name} did not finish within {_SECONDS} s.") from None
        except OSError as error:
            raise ProgramError(f"Cannot run {command[0]}: {error.strerror}.") from None
        if done.returncode:
            raise ProgramError(done.stderr.decode(errors="replace").strip() or f"{name} exited with {done.returncode}.")
        output.seek(0)
        data = output.read(budget.text + 1)
    budget.spend(f"The output of {name}", text=len(data))
    return data.decode(errors="replace")
