"""Small records that are stored as a JSON object with a `version`."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TypeVar

Record = TypeVar("Record")


def load_versioned(text: str, version: int, build: Callable[..., Record]) -> Record | None:
    """`build` gets the other fields as keywords. None if the text is damaged, or of another version."""
    try:
        stored = json.loads(text)
        return build(**stored) if stored.pop("version") == version else None
    except (ValueError, TypeError, KeyError, AttributeError):
        return None
