"""An object of a manifest, with the place that it came from."""

from __future__ import annotations

from typing import Any, NamedTuple


class Document(NamedTuple):
    source: str  # For messages, such as "app.yaml, document 2 (line 14)".
    body: dict[str, Any]
