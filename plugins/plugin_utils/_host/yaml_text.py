"""Writes a value as YAML, alone or into a file's text.

ruamel.yaml says where each node is and writes the new fragments. Dumping the whole file with it would
re-indent a file of mixed styles, and lose the comments that follow a removed key.
"""

from __future__ import annotations

import io
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ansible.module_utils.basic import missing_required_lib

from ...module_utils._errors import UpkeepError
from ...module_utils._manifest.scalars import resolve
from .yaml_parse import parse

try:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError
    from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    HAS_RUAMEL = True
except ImportError:
    HAS_RUAMEL = False

Path = Sequence[str | int]
REMOVED = object()
PLAIN = re.compile(r"[\w/.=-]+")
BOM = "\ufeff"


def _nested(path: Path, value: Any) -> Any:
    for step in reversed(path):
        value = [value] if isinstance(step, int) else {step: value}
    return value


def assign(holder: Any, path: Path, value: Any) -> None:
    step, rest = path[0], path[1:]
    present = step < len(holder) if isinstance(step, int) else holder.get(step) is not None
    if rest and present:
        assign(holder[step], rest, value)
    elif value is REMOVED:
        del holder[step]
    elif isinstance(step, int) and not present:
        holder.append(_nested(rest, value))
    else:
        holder[step] = _nested(rest, value)


def edit_text(text: str, path: Path, value: Any) -> str:
    """The caller checks the result: an alias or a repeated key can make it mean something else."""
    try:
        return _edit_text(text, path, value)
    except YAMLError as error:
        raise UpkeepError("ruamel.yaml cannot read the text.") from error


def _edit_text(text: str, path: Path, value: Any) -> str:
    if "\r" in text and "\n" not in text:
        return _edit_text(text.replace("\r", "\n"), path, value).replace("\n", "\r")
    body = text.removeprefix(BOM)
    newline = "\r\n" if "\r\n" in body else "\n"
    unended = not body.endswith("\n")
    if body.lstrip().startswith("{"):  # Kubernetes reads such a file as strict JSON
        documents = parse(body, "JSON")
        assign(documents, path, value)
        edited = (json.dumps(documents[0], indent=2, ensure_ascii=False) + "\n").replace("\n", newline)
    else:
        body += newline * unended
        roots = [node for node in YAML().compose_all(body) if not isinstance(node, ScalarNode)]
        edited = _Splicer(body, newline).edit(roots[int(path[0])], path[1:], value)
    return BOM * text.startswith(BOM) + (edited.removesuffix(newline) if unended else edited)


def require_ruamel() -> None:
    if not HAS_RUAMEL:
        raise UpkeepError(missing_required_lib("ruamel.yaml"))


def dump(value: Any) -> str:
    require_ruamel()
    yaml, out = YAML(), io.StringIO()
    yaml.width = 10**6
    yaml.dump(_quoted(value), out)
    return out.getvalue()


def _quoted(value: Any) -> Any:
    """Quotes the strings that Kubernetes' YAML 1.1 could take for something else."""
    if isinstance(value, dict):
        return {_quoted(key): _quoted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_quoted(item) for item in value]
    if isinstance(value, str) and not (PLAIN.fullmatch(value) and resolve(value) == value):
        return DoubleQuotedScalarString(value)
    return value


def _is_block(node: Any) -> bool:
    return not isinstance(node, ScalarNode) and not node.flow_style


@dataclass(frozen=True)
class _Splicer:
    text: str
    newline: str

    def edit(self, node: Any, path: Path, value: Any) -> str:
        if not _is_block(node):
            return self._edit_flow(None, node, path, value)
        step, rest = path[0], path[1:]
        key, child = self._entry(node, step)
        if child is None:
            at = self._line_end(self._end(node))
            return self._swap(at, at, self._lines(_nested(path, value), self._column(node)))
        if rest and _is_block(child):
            return self.edit(child, rest, value)
        if rest and not isinstance(child, ScalarNode):
            return self._edit_flow(key, child, rest, value)
        if value is REMOVED:
            return self._remove(node, key, child)
        if key is None:
            start, end = self._line_start(child.start_mark.index), self._line_end(self._end(child))
            return self._swap(start, end, self._lines([value], self._column(node)))
        return self._replace(key, child, _nested(rest, value))

    @staticmethod
    def _entry(node: Any, step: str | int) -> tuple[Any, Any]:
        if isinstance(node, SequenceNode):
            return None, node.value[step] if int(step) < len(node.value) else None
        return next(((key, child) for key, child in reversed(node.value) if key.value == step), (None, None))

    def _edit_flow(self, key: Any, node: Any, path: Path, value: Any) -> str:
        if key is not None and not node.value:
            return self._replace(key, node, _nested(path, value))
        yaml, out = YAML(), io.StringIO()
        yaml.width, yaml.preserve_quotes = 10**6, True
        data = yaml.load(self.text[node.start_mark.index : self._end(node)])
        assign(data, path, _quoted(value))
        yaml.dump(data, out)
        indent = self.newline + " " * node.start_mark.column
        return self._swap(node.start_mark.index, self._end(node), indent.join(out.getvalue().splitlines()))

    def _replace(self, key: Any, old: Any, value: Any) -> str:
        """Gives `key` a new value, and keeps the comment on its line."""
        start, end = self._end(key), self._entry_end(key, old)
        after = self._after_colon(key) if _is_block(old) else end
        comment = self.text[after : self._line_end(after)]
        if not isinstance(value, dict | list):
            return self._swap(start, end, ": " + dump([value])[2:].rstrip())
        column = key.start_mark.column + 2 * isinstance(value, dict)
        return self._swap(start, self._line_end(end), ":" + comment + self._lines(value, column))

    def _remove(self, node: Any, key: Any, child: Any) -> str:
        first = (key or child).start_mark.index
        start, end = self._line_start(first), self._line_end(self._entry_end(key, child) if key else self._end(child))
        if len(node.value) == 1:
            colon = len(self.text[:start].rstrip())
            if self.text[colon - 1] == ":":
                return self._swap(colon, end, " {}" + self.newline)
            return self._swap(first, end, "{}" + self.newline)
        if key is not None and "-" in self.text[start:first]:  # the dash passes to the next key
            return self._swap(first, node.value[1][0].start_mark.index, "")
        return self._swap(start, end, "")

    def _end(self, node: Any) -> int:
        """Where a node's own text ends. A block's end mark lies beyond the comments that follow it."""
        if not _is_block(node):
            return int(node.end_mark.index)
        return self._entry_end(*node.value[-1]) if isinstance(node, MappingNode) else self._end(node.value[-1])

    def _entry_end(self, key: Any, value: Any) -> int:
        unwritten = isinstance(value, ScalarNode) and value.start_mark.index == value.end_mark.index
        return self._after_colon(key) if unwritten else self._end(value)

    def _after_colon(self, key: Any) -> int:
        return self.text.index(":", self._end(key)) + 1

    def _column(self, node: Any) -> int:
        if isinstance(node, MappingNode):
            return int(node.value[0][0].start_mark.column)
        dash = self.text.rfind("-", 0, node.value[0].start_mark.index)
        return dash - self._line_start(dash)

    def _lines(self, value: Any, column: int) -> str:
        return "".join(" " * column + line + self.newline for line in dump(value).splitlines())

    def _line_start(self, index: int) -> int:
        return self.text.rfind("\n", 0, index) + 1

    def _line_end(self, index: int) -> int:
        return self.text.index("\n", index - 1) + 1

    def _swap(self, start: int, end: int, new: str) -> str:
        return self.text[:start] + new + self.text[end:]
