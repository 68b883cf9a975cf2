"""Flags, as Kubernetes' programs and etcd read them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .host import main_container


class Flag(NamedTuple):
    name: str  # with its dashes
    value: str
    source: str  # the file that sets it
    is_bare: bool = False  # it has no value, not even an empty one


def read_flags(words: Iterable[tuple[str, str]]) -> list[Flag]:
    """`words` are those of a command line, each with its source."""
    flags: list[Flag] = []
    for word, source in words:
        name, equals, value = word.partition("=")
        if re.fullmatch(r"--?[A-Za-z][\w.-]*", name):
            flags.append(Flag(name, value, source, is_bare=not equals))
        elif flags and flags[-1].is_bare:
            flags[-1] = flags[-1]._replace(value=word, is_bare=False)
    return flags


def command_of(pod: Mapping[str, Any]) -> list[str]:
    container = main_container(pod)
    return [str(word) for key in ("command", "args") for word in container.get(key) or ()]


def flags_of(pod: Mapping[str, Any], source: str = "") -> list[Flag]:
    return read_flags((word, source) for word in command_of(pod))


def values_of(pod: Mapping[str, Any]) -> dict[str, str]:
    return {flag.name: flag.value for flag in flags_of(pod)}


def is_true(value: object) -> bool:
    """A switch without a value is on."""
    return str(value).lower() in ("", "1", "t", "true")
