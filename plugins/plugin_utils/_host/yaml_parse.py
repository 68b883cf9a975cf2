"""A control plane file's text to values, read as Kubernetes reads YAML."""

from __future__ import annotations

from typing import Any

from ...module_utils._errors import UpkeepError
from ...module_utils._manifest import parse as manifest
from ...module_utils._manifest.json_types import to_json_types
from ...module_utils._manifest.limits import Budget

MAX_KIBIBYTES = 256


def check_size(text: str, name: str) -> None:
    if len(text) > MAX_KIBIBYTES * 1024:
        raise UpkeepError(f"{name} is larger than the limit of {MAX_KIBIBYTES} KiB.")


def parse(text: str, name: str) -> list[Any]:
    """The documents that are not empty."""
    check_size(text, name)
    documents = [value for _, value in manifest.parse(text, name, [])]
    to_json_types(documents, name, Budget())  # stops at an alias bomb, before anything else walks it
    return documents
