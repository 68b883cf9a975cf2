"""Keeps Secret values out of output."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..._kube.objects import Json, Ref
from ..workloads.fingerprint import is_secret

HIDDEN = "********"
_SHORTEST = 4  # hiding "1" or "no" would garble a message, and give the value away
_LONGEST_LINE = 1000
_SHOWN_OPTIONS = ("namespace", "name", "label_selectors", "src", "state", "strategy", "nodes", "batches", "context")


class Secrets:
    """The values seen so far, to be struck from what the cluster says: logs, events and API errors."""

    def __init__(self) -> None:
        self._encoded: set[str] = set()

    def note(self, objects: Iterable[Json | None]) -> None:
        for obj in objects:
            if obj and is_secret(Ref.of(obj)):
                self._encoded.update((obj.get("data") or {}).values())

    def struck_from(self, text: str) -> str:
        found = [spelling for encoded in self._encoded for spelling in _spellings(encoded) if spelling in text]
        return re.sub("|".join(map(re.escape, sorted(found, key=len, reverse=True))), HIDDEN, text) if found else text

    def fit_to_show(self, text: str) -> str:
        """Long lines are cut only afterwards, or the start of a value would no longer be recognised."""
        lines = self.struck_from(text).split("\n")
        return "\n".join(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}..." for line in lines)


def _spellings(encoded: str) -> set[str]:
    value = base64.b64decode(encoded).decode(errors="replace").strip()
    if len(value) < _SHORTEST:
        return set()
    lines = (line.strip() for line in value.splitlines())
    return {encoded, value, json.dumps(value)[1:-1], *(line for line in lines if len(line) >= _SHORTEST)}


def masked(obj: Json, before: Json | None = None) -> Json:
    """For a diff: a Secret's keys, and whether each value differs from the one before."""
    if not is_secret(Ref.of(obj)):
        return obj
    data, old = obj.get("data") or {}, (before or {}).get("data") or {}
    changed = {key for key in data.keys() & old.keys() if data[key] != old[key]}
    return {**obj, "data": {key: f"{HIDDEN} (changed)" if key in changed else HIDDEN for key in data}}


def invocation(params: Mapping[str, Any]) -> Json:
    """In place of Ansible's own record of the arguments, which holds manifests and the kubeconfig."""
    return {"module_args": {option: params[option] for option in _SHOWN_OPTIONS if params.get(option) is not None}}
