"""Any loaded value, Ansible's tagged and vaulted ones included, to a tree of plain JSON types."""

from __future__ import annotations

import math
from collections.abc import Mapping
from datetime import date
from typing import Any

from .._errors import UpkeepError
from .limits import Budget, check_depth
from .scalars import INT64, key_text

# The classes of ansible-core before and from 2.19. Neither is a str, and str() decrypts both.
_VAULTED = ("AnsibleVaultEncryptedUnicode", "EncryptedString")


def to_json_types(value: object, source: str, budget: Budget, depth: int = 0) -> Any:
    """Return a copy in which nothing is shared and, as after `kubectl apply`, no key has a null value."""
    budget.spend(source, 1)
    if isinstance(value, str):
        return _text(value, source, budget)
    if isinstance(value, Mapping):
        check_depth(source, depth + 1)
        pairs = (
            (_key(key, source, budget), to_json_types(item, source, budget, depth + 1)) for key, item in value.items()
        )
        return {key: item for key, item in pairs if item is not None}
    if isinstance(value, list | tuple):
        check_depth(source, depth + 1)
        return [to_json_types(item, source, budget, depth + 1) for item in value]
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        if isinstance(value, int) and int(value) not in INT64:  # it may have thousands of digits
            budget.spend(source, text=value.bit_length() // 3)
        return _number(value, source)
    if isinstance(value, date):
        return value.isoformat().replace("+00:00", "Z")
    if type(value).__name__ in _VAULTED:
        return _text(str(value), source, budget)
    raise UpkeepError(f"{source}: a value of type {type(value).__name__} cannot be sent to a cluster.")


def _key(key: object, source: str, budget: Budget) -> str:
    if key is None or isinstance(key, tuple):
        raise UpkeepError(f"{source}: a key must be text.")
    return key_text(to_json_types(key, source, budget))


def _text(text: str, source: str, budget: Budget) -> str:
    try:
        data = str.encode(text)
    except UnicodeError:
        raise UpkeepError(f"{source}: a value is not valid Unicode. Binary data must be in base64.") from None
    budget.spend(source, text=len(data))
    return data.decode()


def _number(number: float, source: str) -> float:
    """Return a whole number as an int, so that `1e3` suits an integer field as it does with kubectl."""
    if isinstance(number, int):
        return int(number)
    if not math.isfinite(number):
        raise UpkeepError(f"{source}: .inf and .nan cannot be sent to a cluster. Quote them if they are text.")
    return int(number) if number.is_integer() and int(number) in INT64 else float(number)
