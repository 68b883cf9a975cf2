"""The text of the file, or of the folder's files, that `src` names."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from .._errors import UpkeepError
from . import kustomize
from .limits import Budget

_SUFFIXES = (".yaml", ".yml", ".json")


def read_files(src: str, warnings: list[str], environment: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of each manifest, in order of name."""
    if not src:
        raise UpkeepError("src is empty. Name a file or a folder.")
    budget = Budget()
    root = Path(src)
    try:
        if folder := kustomize.folder_of(root):
            yield str(folder), kustomize.build(folder, environment)
            return
        for path in _manifests_in(root, warnings) if root.is_dir() else [root]:
            yield str(path), _read(path, budget)
    except OSError as error:
        raise UpkeepError(f"Cannot read {error.filename or src}: {error.strerror}.") from None


def _manifests_in(folder: Path, warnings: list[str]) -> list[Path]:
    entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    if misnamed := [path for path in entries if path.stem.lower() == "kustomization"]:
        raise UpkeepError(f"Kustomize would not find {misnamed[0]}. Name it kustomization.yaml.")
    if (folder / "Chart.yaml").exists():
        raise UpkeepError(f"{folder} is a Helm chart. Give it as `chart_ref`, with a `release`.")
    if subfolders := [path.name for path in entries if path.is_dir()]:
        warnings.append(f"{folder}: subfolders are not read ({', '.join(subfolders)}).")
    manifests = [path for path in entries if path.suffix.lower() in _SUFFIXES and not path.is_dir()]
    if not manifests:
        raise UpkeepError(f"{folder} holds no .yaml, .yml or .json file.")
    return manifests


def _read(path: Path, budget: Budget) -> str:
    with path.open("rb") as file:
        data = file.read(budget.text + 1)
    budget.spend(str(path), text=len(data))
    return decoded(data, str(path))


def decoded(data: bytes, path: str) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UpkeepError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.") from None
