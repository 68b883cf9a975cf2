"""PyYAML's parser, made to take and refuse the same syntax as go-yaml 2, which the controller manager reads with.

libyaml will not do: PyYAML may be built without it, and its releases differ on `?` and `:` inside brackets.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NoReturn

import yaml

_ESCAPES = {code: text for code, text in yaml.BaseLoader.ESCAPE_REPLACEMENTS.items() if code != "/"} | {"'": "'"}
_TAB_IN_INDENT = re.compile(r"[\r\n\x85\u2028\u2029]( *)\t")
_COLON_IN_WORD = re.compile(r":(?=[,\[\]{}])")
_SURROGATE = re.compile("[\ud800-\udfff]")


def _with_tabs_as_spaces(scan: Callable[..., Any]) -> Callable[..., Any]:
    def scan_masked(self: Composer, *arguments: Any) -> Any:
        self.visible = self.masked
        try:
            return scan(self, *arguments)
        finally:
            self.visible = self.buffer

    return scan_masked


class Composer(yaml.BaseLoader):
    """Gives nodes. A scalar that is plain and has no tag gets the tag None."""

    ESCAPE_REPLACEMENTS = _ESCAPES  # type: ignore[misc]

    def __init__(self, text: str) -> None:
        super().__init__(text)
        # The scanner decides by what `peek` shows it, and takes values from the buffer.
        self.visible = self.buffer
        self.masked = _COLON_IN_WORD.sub("_", self.buffer.replace("\t", " "))

    def peek(self, index: int = 0) -> str:
        return str(self.visible[self.pointer + index])

    scan_directive = _with_tabs_as_spaces(yaml.BaseLoader.scan_directive)
    scan_tag = _with_tabs_as_spaces(yaml.BaseLoader.scan_tag)
    scan_block_scalar_indicators = _with_tabs_as_spaces(yaml.BaseLoader.scan_block_scalar_indicators)
    scan_block_scalar_ignored_line = _with_tabs_as_spaces(yaml.BaseLoader.scan_block_scalar_ignored_line)

    def scan_to_next_token(self) -> None:
        super().scan_to_next_token()
        while self.peek() == "\t":
            if self.allow_simple_key and not self.flow_level:
                self._refuse_tab(self.pointer)
            self.forward()
            super().scan_to_next_token()

    def scan_plain(self) -> Any:
        start = self.pointer
        token = _with_tabs_as_spaces(yaml.BaseLoader.scan_plain)(self)
        for match in _TAB_IN_INDENT.finditer(self.buffer, start, self.pointer):
            if len(match[1]) <= self.indent:
                self._refuse_tab(match.end() - 1)
        return token

    def scan_block_scalar_indentation(self) -> Any:
        found = super().scan_block_scalar_indentation()
        if self.peek() == "\t":
            self._refuse_tab(self.pointer)
        return found

    def scan_flow_scalar(self, style: str) -> Any:
        start = self.get_mark()
        try:
            token = super().scan_flow_scalar(style)
            if not _SURROGATE.search(token.value):
                return token
        except (ValueError, OverflowError):
            pass
        raise yaml.MarkedYAMLError(problem="an escape names no Unicode character", problem_mark=start)

    def scan_yaml_directive_value(self, start_mark: Any) -> Any:
        if (version := super().scan_yaml_directive_value(start_mark)) != (1, 1):
            raise yaml.MarkedYAMLError(problem="only %YAML 1.1 is read", problem_mark=start_mark)
        return version

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if isinstance(event, yaml.AliasEvent):
            return super().compose_node(parent, index)
        self.anchors.pop(event.anchor, None)  # a name may be given again
        node: Any = super().compose_node(parent, index)
        node.tag = event.tag or ("!" if getattr(event, "style", None) else None)
        return node

    def _refuse_tab(self, index: int) -> NoReturn:
        lines = self.buffer[: index + 1].splitlines()
        mark = yaml.Mark("", index, len(lines) - 1, len(lines[-1]) - 1, None, 0)
        raise yaml.MarkedYAMLError(problem="a tab is not allowed here. Indent with spaces", problem_mark=mark)
