"""Check the structure of a value, so that a slip gives a message that names the field, and never its value."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._errors import UpkeepError


class Required(NamedTuple):
    """A field that must be present and not empty."""

    shape: Shape


class MapOf(NamedTuple):
    """A mapping with any keys."""

    shape: Shape


class OneOf(NamedTuple):
    words: tuple[str, ...]


# A dict gives the shapes of the fields that matter, and allows others. A list holds the shape of every item.
Shape = type | frozenset[type] | dict[str, Any] | list[Any] | Required | MapOf | OneOf

_NAMES = {
    str: "text",
    int: "a whole number",
    float: "a fraction",
    bool: "true or false",
    dict: "a mapping",
    list: "a list",
    type(None): "empty",
}


def check_shape(value: Any, shape: Shape, where: str, path: str = "") -> None:
    if isinstance(shape, Required):
        check_shape(value, shape.shape, where, path)
        if value in ("", [], {}):
            raise UpkeepError(f"{where}: {path} is empty.")
    elif isinstance(shape, OneOf):
        if value not in shape.words:
            raise UpkeepError(f"{where}: {path} must be {' or '.join(shape.words)}.")
    elif isinstance(shape, MapOf):
        _check_type(value, {dict}, where, path)
        for key, item in value.items():
            check_shape(item, shape.shape, where, f"{path}.{key}")
    elif isinstance(shape, list):
        _check_type(value, {list}, where, path)
        for index, item in enumerate(value):
            check_shape(item, shape[0], where, f"{path}[{index}]")
    elif isinstance(shape, dict):
        _check_type(value, {dict}, where, path)
        _check_fields(value, shape, where, f"{path}." if path else "")
    else:
        _check_type(value, set(shape) if isinstance(shape, frozenset) else {shape}, where, path)


def _check_fields(value: dict[str, Any], fields: dict[str, Shape], where: str, prefix: str) -> None:
    for name, shape in fields.items():
        if name in value:
            check_shape(value[name], shape, where, prefix + name)
        elif isinstance(shape, Required):
            raise UpkeepError(f"{where}: {prefix}{name} is missing.")


def _check_type(value: object, types: set[type], where: str, path: str) -> None:
    if type(value) in types:
        return
    wanted = " or ".join(sorted(_NAMES[kind] for kind in types))
    hint = " Put it in quotes." if types == {str} and isinstance(value, int | float) else ""
    raise UpkeepError(f"{where}: {path or 'an object'} must be {wanted}, but is {_NAMES[type(value)]}.{hint}")
