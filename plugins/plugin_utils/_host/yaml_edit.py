"""Edits to a YAML file that people also edit: every line that an edit does not concern stays byte for byte."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ...module_utils._errors import UpkeepError
from .yaml_parse import parse
from .yaml_text import (
    REMOVED,
    Path,
    assign,
    edit_text,
    require_ruamel,
)


@dataclass(frozen=True)
class YamlFile:
    """A file's text. A path starts with the number of a document; empty documents do not count."""

    name: str
    text: str

    @cached_property
    def documents(self) -> list[Any]:
        return parse(self.text, self.name)

    def get(self, path: Path) -> Any:
        value: Any = self.documents
        for step in path:
            if isinstance(value, dict) and isinstance(step, str):
                value = value.get(step)
            elif isinstance(value, list) and isinstance(step, int):
                value = value[step] if step < len(value) else None
            elif value is not None:
                raise UpkeepError(f"{self.name}: {dotted(path)} cannot be read: what holds it has the wrong type.")
        return value

    def typed(self, path: Path, kind: type) -> Any:
        """The mapping or list at `path`; an empty one if there is none."""
        value = self.get(path)
        if value is not None and not isinstance(value, kind):
            raise UpkeepError(f"{self.name}: {dotted(path)} must be a {'list' if kind is list else 'mapping'}.")
        return value or kind()

    def put(self, path: Path, value: Any) -> YamlFile:
        return self if self.get(path) == value else self._edited(path, value)

    def append(self, path: Path, value: Any) -> YamlFile:
        return self._edited([*path, len(self.typed(path, list))], value)

    def remove(self, path: Path) -> YamlFile:
        """Removes an entry, and the mapping or list that held nothing else."""
        if self.get(path) is None:
            return self
        alone = len(self.get(path[:-1])) == 1 and len(path) > 3
        return self._edited(path[:-1] if alone else path, REMOVED)

    def _edited(self, path: Path, value: Any) -> YamlFile:
        require_ruamel()
        expected = json.loads(json.dumps(self.documents))  # a copy in which aliases share nothing
        assign(expected, path, value)
        with suppress(UpkeepError):
            edited = replace(self, text=edit_text(self.text, path, value))
            if edited.documents == expected:
                return edited
        raise UpkeepError(
            f"{self.name}: {dotted(path)} cannot be edited without changing something else. "
            "Write that part without YAML anchors, aliases, merge keys or repeated keys."
        )


def dotted(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path[1:]).lstrip(".")
