"""A Kustomize folder, as `kustomize` or `kubectl` builds it."""

from __future__ import annotations

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from .._errors import UpkeepError
from .programs import ProgramError, output_of

_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_PROGRAMS = {"kustomize": "build", "kubectl": "kustomize"}


def folder_of(src: Path) -> Path | None:
    """`src` may name the folder or its kustomization."""
    folder = src.parent if src.name in _NAMES else src
    return folder if any((folder / name).is_file() for name in _NAMES) else None


def build(folder: Path, environment: Mapping[str, str]) -> str:
    for name, subcommand in _PROGRAMS.items():
        if program := shutil.which(name, path=environment.get("PATH")):
            try:
                return output_of([program, subcommand, str(folder.absolute())], environment)
            except ProgramError as error:
                raise UpkeepError(
                    f"`{name} {subcommand}` cannot build {folder}: {_without_literals(error.message)}"
                ) from None
    raise UpkeepError(
        f"{folder} is a Kustomize folder, and neither `kustomize` nor `kubectl` is on the controller's PATH. "
        "Install one of them: https://kubernetes.io/docs/tasks/tools/"
    )


def _without_literals(message: str) -> str:
    """Kustomize quotes a generator's literals, and an env file's lines."""
    return re.sub(
        r"(literal sources?|env source files): ?.*|(literal sources?) .*",
        r"\1\2 [withheld, as it may hold a value]",
        message,
        flags=re.DOTALL,
    )
