"""Takes Secret values out of texts and objects. Pure."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Mapping
from typing import Any

from ..._kube.objects import Json, Ref, dig
from ..._pods.references import is_secret
from .search import Search
from .secret_parts import parts_of

HIDDEN = "********"
_LONGEST_LINE = 1000
_SHOWN_OPTIONS = (
    "namespace",
    "name",
    "label_selectors",
    "src",
    "state",
    "strategy",
    "nodes",
    "batches",
    "context",
    "release",
    "revision",
)


class Secrets:
    """The values seen so far, to be struck from what the cluster says: logs, events and API errors."""

    def __init__(self) -> None:
        self._versions: dict[Ref, list[Json]] = {}
        self._encoded: set[str] = set()
        self._search, self._sought = Search(), set[str]()

    def note(self, objects: Iterable[Json | None]) -> None:
        for obj in objects:
            if obj and is_secret(Ref.of(obj)):
                self._encoded.update((obj.get("data") or {}).values())
                if obj not in (versions := self._versions.setdefault(Ref.of(obj), [])):
                    versions.append(obj)

    def versions(self, ref: Ref) -> list[Json]:
        return self._versions.get(ref, [])

    def struck_from(self, text: str) -> str:
        for encoded in self._encoded - self._sought:  # only now, as most runs have nothing to say
            self._search.add(parts_of(base64.b64decode(encoded or "")))
            self._sought.add(encoded)
        data, kept, done = text.encode(errors="replace"), [], 0
        for start, end in self._search.spans(data):
            kept.append(data[done:start])
            done = end
        return HIDDEN.encode().join([*kept, data[done:]]).decode(errors="replace")

    def fit_to_show(self, text: str) -> str:
        """Long lines are cut only afterwards, or the start of a value would no longer be recognised."""
        lines = self.struck_from(text).split("\n")
        return "\n".join(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}..." for line in lines)


def masked(obj: Json, before: Json | None = None) -> Json:
    """For a diff: a Secret's keys, and whether each value differs from the one before.

    Its annotations go the same way, as deploy tools keep a copy of the object there.
    """
    if not is_secret(Ref.of(obj)):
        return obj
    annotations = _masked_values(*(dig(each, "metadata", "annotations") or {} for each in (obj, before)))
    data = _masked_values(*(dig(each, "data") or {} for each in (obj, before)))
    return {**obj, "metadata": {**obj["metadata"], "annotations": annotations}, "data": data}


def _masked_values(values: Json, old: Json) -> Json:
    return {key: HIDDEN if old.get(key, value) == value else f"{HIDDEN} (changed)" for key, value in values.items()}


def invocation(params: Mapping[str, Any]) -> Json:
    """In place of Ansible's own record of the arguments, which holds manifests and the kubeconfig."""
    return {"module_args": {option: params[option] for option in _SHOWN_OPTIONS if params.get(option) is not None}}
