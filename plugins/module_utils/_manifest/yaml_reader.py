"""YAML text to values, built from the parser's events so that limits apply before memory is spent.

Messages give a line and never the text on it, which may be a Secret's.
"""

from __future__ import annotations

import base64
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ansible.module_utils.common.yaml import SafeLoader

from .._errors import UpkeepError
from .limits import Budget, check_depth
from .scalars import key_text, resolve

# Ansible needs PyYAML on the controller, the only place where this runs; its sanity tests import without it.
with suppress(ImportError):
    import yaml

_TAG_PREFIX = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", _TAG_PREFIX + "str", _TAG_PREFIX + "timestamp"}
_TAGGED_TYPES: dict[str, tuple[type, ...]] = {
    _TAG_PREFIX + "int": (int,),
    _TAG_PREFIX + "float": (int, float),
    _TAG_PREFIX + "bool": (bool,),
    _TAG_PREFIX + "null": (type(None),),
}
_HINTS = {"\t": "Indent with spaces, not tabs.", "`": "Remove Markdown fences, and quote text that starts with `."}
_RETYPE = "replace it by an ordinary one."


def read_yaml(text: str, source: str, warnings: list[str]) -> list[tuple[int, object]]:
    """Return the first line and the value of each document. An alias shares its anchor's value."""
    try:
        return _Reader(text, source, warnings).documents()
    except yaml.MarkedYAMLError as error:
        raise UpkeepError(_syntax_message(error, text, source)) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise UpkeepError(f"{source}, line {line}: not valid YAML: {error.reason}.") from None


def _syntax_message(error: Any, text: str, source: str) -> str:
    mark, start = error.problem_mark, error.context_mark
    message = f"{source}, line {mark.line + 1}, column {mark.column + 1}: not valid YAML: {error.problem}"
    if start and start.line != mark.line:
        message += f" ({error.context} that starts on line {start.line + 1})"
    if hint := _HINTS.get(text[mark.index : mark.index + 1]):
        return f"{message}. {hint}"
    if (space := text.rfind("\xa0", 0, mark.index)) >= 0 and (above := text.count("\n", space, mark.index)) <= 1:
        return f"{message}. Line {mark.line + 1 - above} has a no-break space: {_RETYPE}"
    return f"{message}."


class _Reader:
    def __init__(self, text: str, source: str, warnings: list[str]) -> None:
        self._next_event: Callable[[], Any] = SafeLoader(text).get_event
        self._source = source
        self._warnings = warnings
        self._budget = Budget()
        self._anchors: dict[str, object] = {}

    def documents(self) -> list[tuple[int, object]]:
        found = []
        while not isinstance(event := self._next_event(), yaml.StreamEndEvent):
            if isinstance(event, yaml.DocumentStartEvent):
                self._anchors.clear()
                root = self._next_event()
                found.append((root.start_mark.line + 1, self._value(root, 0)))
        return found

    def _value(self, event: Any, depth: int) -> object:
        self._budget.spend(self._source, 1)
        value: object
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, "an alias has no complete anchor before it. Quote text that starts with *.")
            return self._anchors[event.anchor]
        else:
            check_depth(self._source, depth + 1)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            value = self._sequence(depth + 1) if is_list else self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _scalar(self, event: Any) -> object:
        if event.tag is None:
            return event.value if event.style else resolve(event.value)
        if event.tag in _TEXT_TAGS:
            return event.value
        if event.tag == _TAG_PREFIX + "binary":
            with suppress(ValueError):
                return base64.b64decode("".join(event.value.split()), validate=True).decode()
            raise self._error(event, "a !!binary value is not UTF-8 text in base64. For base64 data, drop the tag.")
        if event.tag == "!vault":
            raise self._error(event, "!vault values are decrypted in Ansible variables only, not in manifest text.")
        if event.tag not in _TAGGED_TYPES:
            # kubectl would drop the tag, and so turn an unquoted password that starts with ! into an empty one.
            raise self._error(event, "unknown YAML tag. Quote text that starts with !.")
        if type(value := resolve(event.value)) not in _TAGGED_TYPES[event.tag]:
            raise self._error(event, f"the value does not fit its tag !!{event.tag.removeprefix(_TAG_PREFIX)}.")
        return value

    def _sequence(self, depth: int) -> list[object]:
        items = []
        while not isinstance(event := self._next_event(), yaml.SequenceEndEvent):
            items.append(self._value(event, depth))
        return items

    def _mapping(self, depth: int) -> dict[str, object]:
        mapping: dict[str, object] = {}
        written: set[str] = set()
        while not isinstance(event := self._next_event(), yaml.MappingEndEvent):
            key = self._key(event, depth)
            value = self._value(self._next_event(), depth)
            if key == "<<" and not getattr(event, "style", None):
                self._merge(mapping, value, event)
                continue
            if key in written:
                self._check_repeated_key(key, mapping[key], value, event, depth)
            written.add(key)
            mapping[key] = value
        return mapping

    def _key(self, event: Any, depth: int) -> str:
        key = self._value(event, depth)
        if isinstance(key, str) and key.startswith("\xa0") and not getattr(event, "style", None):
            raise self._error(event, f"the indent has a no-break space: {_RETYPE}")
        if isinstance(key, str | int | float):
            return key_text(key)
        hint = " Manifests are not templated: render {{ }} first, or quote it." if isinstance(key, dict) else ""
        raise self._error(event, f"a key must be text.{hint}")

    def _merge(self, mapping: dict[str, object], value: object, event: Any) -> None:
        """As in kubectl, the first of several mappings wins, and all win over keys written above the `<<`."""
        for other in reversed(value if isinstance(value, list) else [value]):
            if not isinstance(other, dict):
                raise self._error(event, "<< takes a mapping or a list of mappings.")
            self._budget.spend(self._source, len(other) + 1)
            mapping.update(other)

    def _check_repeated_key(self, key: str, old: object, new: object, event: Any, depth: int) -> None:
        if depth == 1 and key in ("apiVersion", "kind", "metadata"):
            raise self._error(event, f"{key} appears twice. Put a line with --- between two objects.")
        # Collections are not compared: their aliases have not been counted yet.
        if isinstance(new, dict | list) or old != new:
            self._warnings.append(f"{self._place(event)}: a key appears twice in one mapping; its last value is used.")

    def _place(self, event: Any) -> str:
        return f"{self._source}, line {event.start_mark.line + 1}"

    def _error(self, event: Any, cause: str) -> UpkeepError:
        return UpkeepError(f"{self._place(event)}: {cause}")
