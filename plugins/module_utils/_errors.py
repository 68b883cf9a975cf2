"""The one exception family. Entry points turn it into a failed task."""

from __future__ import annotations

from typing import Any


class UpkeepError(Exception):
    """A failure with a message for the operator, and further fields for the task's result."""

    def __init__(self, message: str, **fields: Any) -> None:
        super().__init__(message)
        self.message = message
        self.fields = fields
