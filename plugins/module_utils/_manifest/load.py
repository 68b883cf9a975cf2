"""The entry point: a task's `src`, `definition` and `parameters` to checked, normalised objects."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .._errors import UpkeepError
from . import hooks
from .documents import Document
from .files import read_files
from .json_types import to_json_types
from .limits import Budget
from .normalise import normalise
from .parse import parse
from .schemas import TYPED
from .shapes import check_shape
from .templates import process_templates

_MAX_WARNINGS = 20


def load_manifests(
    src: str | None,
    definition: object,
    parameters: Mapping[str, object] | None,
    *,
    identity_only: bool = False,
    environment: Mapping[str, str] = os.environ,
) -> tuple[list[Document], list[str]]:
    """Return the objects in the order written, and warnings for the user.

    With `identity_only`, which suits removal, an object needs no more than its type and name.
    """
    warnings: list[str] = []
    budget = Budget()
    written: list[Document] = []
    if src is not None:
        written += _objects(src, _parsed(read_files(src, warnings, environment), warnings), budget)
    if definition is not None:
        written += _objects("definition", _definition_values(definition, warnings), budget)
    budget = Budget()  # what Templates become takes the place of what they were
    processed = process_templates(written, parameters or {}, budget, warnings)
    documents = [item for document in processed for item in _flatten(*document, budget)]
    return _normalised(documents, warnings, identity_only)


def load_rendered(name: str, texts: Iterable[tuple[str, str]]) -> tuple[list[Document], list[str]]:
    """The same for a chart's files, each with its path. A Template among them is an object like any other."""
    warnings: list[str] = []
    return _normalised(_objects(name, _parsed(texts, warnings), Budget()), warnings, identity_only=False)


def _normalised(
    documents: list[Document], warnings: list[str], identity_only: bool
) -> tuple[list[Document], list[str]]:
    for document in documents:
        is_left_out, metadata = hooks.is_never_applied(document.body), document.body.get("metadata", {})
        if is_left_out:
            metadata.setdefault("name", metadata.get("generateName"))
        elif hooks.is_run(document.body) and "generateName" in metadata:
            metadata.setdefault("name", f"{metadata.pop('generateName')}hook")
        normalise(document, warnings, identity_only or is_left_out)
    if len(warnings) > _MAX_WARNINGS:
        warnings[_MAX_WARNINGS:] = [f"The manifests gave {len(warnings) - _MAX_WARNINGS} more warnings."]
    return documents, warnings


def _parsed(texts: Iterable[tuple[str, str]], warnings: list[str]) -> Iterator[tuple[str, object]]:
    for path, text in texts:
        yield from parse(text, path, warnings)


def _definition_values(definition: object, warnings: list[str]) -> Iterator[tuple[str, object]]:
    data = to_json_types(definition, "definition", Budget())
    for source, part in _numbered("definition", data) if isinstance(data, list) else [("definition", data)]:
        if isinstance(part, str):
            yield from parse(part, source, warnings)
        else:
            yield source, part


def _objects(name: str, values: Iterable[tuple[str, object]], budget: Budget) -> list[Document]:
    documents = [
        item for source, value in values for item in _flatten(source, to_json_types(value, source, budget), budget)
    ]
    if not documents:
        raise UpkeepError(f"{name} holds no objects.")
    return documents


def _flatten(source: str, value: Any, budget: Budget) -> Iterator[Document]:
    if value in (None, {}):
        return
    if isinstance(value, list):
        for place, item in _numbered(source, value):
            yield from _flatten(place, item, budget)
        return
    if isinstance(value, str):
        raise UpkeepError(f"{source} is plain text, not an object with apiVersion and kind. A file's path goes in src.")
    check_shape(value, TYPED, source)
    if value["kind"] == "List" or (value["kind"].endswith("List") and "items" in value):
        yield from _flatten(source, _list_items(value, source, budget), budget)
    else:
        yield Document(source, value)


def _list_items(body: dict[str, Any], source: str, budget: Budget) -> list[Any]:
    check_shape(body, {"items": list}, f"{source}: {body['kind']}")
    # In the API's own lists, such as a DaemonSetList, the items do not repeat their type.
    kind = body["kind"].removesuffix("List")
    implied = {"apiVersion": body["apiVersion"], "kind": kind} if kind else {}
    budget.spend(source, text=len(body.get("items", [])) * sum(map(len, implied.values())))
    return [{**implied, **item} if isinstance(item, dict) else item for item in body.get("items", [])]


def _numbered(source: str, items: list[Any]) -> Iterator[tuple[str, Any]]:
    return ((f"{source}, item {number}", item) for number, item in enumerate(items, 1))
