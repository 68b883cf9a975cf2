"""A typed value travels as a registered result, and comes back as a later task's argument."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

Value = TypeVar("Value")
# In a result: Ansible registers it, and shows it to no callback.
SECRET = {"_ansible_no_log": True}


def rebuild(cls: type[Value], data: Mapping[str, Any], **typed: object) -> Value:
    """Without the keys that Ansible adds to a result."""
    names = {each.name for each in fields(cls)}  # type: ignore[arg-type]
    return cls(**{**{name: value for name, value in data.items() if name in names}, **typed})
