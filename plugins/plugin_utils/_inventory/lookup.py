"""One variable's value: whether it is set, its type, and the file that it names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from ...module_utils._errors import UpkeepError
from . import values

Lookup = Callable[[str], object]  # a variable's value, or None
Value = TypeVar("Value")

VERSION = "{version}"  # in upkeep_kubernetes_binaries


def is_set(value: object) -> bool:
    """An unanswered survey question arrives as empty text."""
    return value is not None and not (isinstance(value, str) and not value.strip())


def read_variable(lookup: Lookup, name: str, convert: Callable[[object], Value], default: Value) -> Value:
    value = values.uncommented(lookup(name))
    try:
        return convert(value) if is_set(value) else default
    except ValueError as error:
        raise UpkeepError(f"{name} is {value!r}, but {error}.") from None


def locate(path: str, folders: Sequence[Path], version: str = VERSION) -> str:
    """The path in the first folder that has it for that version, or else in the first folder."""
    wanted = Path(path).expanduser()
    candidates = [folder / wanted for folder in folders] or [wanted]
    existing = (each for each in candidates if Path(str(each).replace(VERSION, version)).exists())
    return str(next(existing, candidates[0]))
