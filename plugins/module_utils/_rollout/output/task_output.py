"""The one way out of a task: its result, diff, error, warnings and progress all lose their Secret values here."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from ..._errors import UpkeepError
from .redaction import Secrets

Result = TypeVar("Result")

# Playbooks compare these, so they stay whole when a Secret holds a user called "agent". Any other key is redacted.
_IDENTIFIERS = (
    "name",
    "namespace",
    "node",
    "pod",
    "outcome",
    "state",
    "strategy",
    "current",
    "kept",
    "kind",
    "pruned",
    "object",
)
_NEVER_CUT = ("diff", "log")


class TaskOutput:
    def __init__(self, warn: Callable[[str], None], progress: Callable[[str], None] | None = None) -> None:
        self.secrets = Secrets()
        self._warn, self._progress = warn, progress
        self._warnings: dict[str, None] = {}

    def warn(self, text: str) -> None:
        """Held until the end, when every Secret is known."""
        self._warnings[text] = None

    def progress(self, line: str) -> None:
        if self._progress:
            self._progress(self.secrets.fit_to_show(line))

    def result_of(self, work: Callable[[], Result]) -> Result:
        """What `work` returns or raises, fit to be shown."""
        try:
            result: Result = self._redacted(work())
        except UpkeepError as error:
            raise UpkeepError(self.secrets.fit_to_show(error.message), **self._redacted(error.fields)) from None
        finally:
            for text in self._warnings:
                self._warn(self.secrets.fit_to_show(text))
        return result

    def _redacted(self, value: Any, cut: bool = True) -> Any:
        if isinstance(value, dict):
            return {
                key: item if key in _IDENTIFIERS else self._redacted(item, cut and key not in _NEVER_CUT)
                for key, item in value.items()
            }
        if isinstance(value, list | tuple):
            return [self._redacted(item, cut) for item in value]
        if isinstance(value, str):
            return self.secrets.fit_to_show(value) if cut else self.secrets.struck_from(value)
        return value
