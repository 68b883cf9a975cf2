"""A pod template's file to values, as the controller manager reads it. That is not how kubectl reads a manifest.

A file is text in which bytes that are not UTF-8 stand as surrogates, so that any file can be judged and put back.
"""

from __future__ import annotations

import base64
import codecs
import json
from typing import Any, NamedTuple, NoReturn

import yaml

from ....module_utils._errors import UpkeepError
from ....module_utils._manifest.json_types import to_json_types
from ....module_utils._manifest.limits import Budget, check_depth
from ....module_utils._manifest.scalars import key_text, resolve
from ..._host.yaml_parse import check_size
from .go_yaml import Composer

TAG = "tag:yaml.org,2002:"
TAGGED_TYPES: dict[str, tuple[type, ...]] = {
    TAG + "int": (int,),
    TAG + "float": (int, float),
    TAG + "bool": (bool,),
    TAG + "null": (type(None),),
}


class PodFile(NamedTuple):
    value: Any
    has_more: bool = False  # whether something follows the first document, and so is never read


class JsonObject(dict[str, Any]):
    """Go decodes every occurrence of a key in JSON, and adds a second object to the first."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        self.pairs = pairs
        for key, value in pairs:
            both = isinstance(value, JsonObject) and isinstance(self.get(key), JsonObject)
            self[key] = JsonObject(self[key].pairs + value.pairs) if both else value


def readable(file: str, errors: str = "replace") -> str:
    """UTF-16 counts only after its byte-order mark."""
    data = file.encode(errors="surrogateescape")
    return data.decode("utf-16" if data.startswith((codecs.BOM_LE, codecs.BOM_BE)) else "utf-8-sig", errors)


def decode(file: str, name: str) -> PodFile:
    check_size(file, name)
    try:
        return _decode_json(file, name) if file.lstrip().startswith("{") else _decode_yaml(file, name)
    except RecursionError:
        raise UpkeepError(f"{name} is nested too deeply") from None


def _decode_json(file: str, name: str) -> PodFile:
    def refuse(word: str) -> NoReturn:
        raise ValueError(f"{word} is no number")

    try:
        return PodFile(json.loads(readable(file), object_pairs_hook=JsonObject, parse_constant=refuse))
    except ValueError as error:
        raise UpkeepError(f"{name} starts with {{, so it must be strict JSON: {error}") from None


def _decode_yaml(file: str, name: str) -> PodFile:
    try:
        text = readable(file, errors="strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UpkeepError(f"{name}, line {line}: not UTF-8 text. Save the file as UTF-8") from None
    try:
        composer = Composer(text)
        value = _value(composer.get_node(), name, Budget(), 0) if composer.check_node() else None
    except yaml.MarkedYAMLError as error:
        mark: Any = error.problem_mark
        place = f"line {mark.line + 1}, column {mark.column + 1}"
        raise UpkeepError(f"{name}, {place}: not valid YAML: {error.problem}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise UpkeepError(
            f"{name}, line {line}: not valid YAML: character U+{error.character:04X} is not allowed"
        ) from None
    to_json_types(value, name, Budget())  # refuses .inf and .nan
    return PodFile(value, _has_more(composer))


def _has_more(composer: Composer) -> bool:
    try:
        return any(node.value for node in iter(composer.get_node, None))
    except yaml.YAMLError:
        return True


def _value(node: Any, name: str, budget: Budget, depth: int) -> Any:
    budget.spend(name, 1)
    if isinstance(node, yaml.ScalarNode):
        value = _scalar(node)
        return int(value) if isinstance(value, float) and value.is_integer() else value
    check_depth(name, depth + 1)
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, name, budget, depth + 1) for item in node.value]
    mapping: dict[str, Any] = {}
    for key, item in node.value:
        value = _value(item, name, budget, depth + 1)
        if key.value == "<<" and key.tag in (None, TAG + "merge"):
            for other in reversed(value if isinstance(value, list) else [value]):
                mapping |= other if isinstance(other, dict) else _refuse(key, "<< takes mappings")
        elif isinstance(key, yaml.ScalarNode) and (written := _scalar(key)) is not None:
            mapping[key_text(written)] = value
        else:
            _refuse(key, "a key must be text. Is there a {{ }} that was not rendered?")
    return dict(sorted(mapping.items()))  # as in the JSON that Go makes of it


def _scalar(node: Any) -> Any:
    if node.tag == TAG + "binary":
        try:
            return base64.b64decode(node.value.replace("\n", ""), validate=True).decode(errors="replace")
        except ValueError:
            _refuse(node, "a !!binary value is not base64")
    if node.tag is not None and node.tag not in TAGGED_TYPES:
        return node.value
    value = resolve(node.value)
    return (
        value
        if node.tag is None or type(value) in TAGGED_TYPES[node.tag]
        else _refuse(node, "a value does not fit its tag")
    )


def _refuse(node: Any, problem: str) -> NoReturn:
    raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
