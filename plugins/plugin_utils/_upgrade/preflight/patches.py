"""The files in kubeadm's patches folder, and what they make of the kubelet's configuration."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from ..host import load_documents

SHARED = "the ConfigMap kubelet-config"
Fields = dict[str, tuple[Any, str]]  # by dotted path: the value, and where it is set


def patches_for(target: str, files: Mapping[str, str]) -> dict[str, str]:
    """In the order in which kubeadm applies them."""
    return {
        path: files[path]
        for path in sorted(files)
        if PurePosixPath(path).name.startswith(target) and path.endswith((".yaml", ".json"))
    }


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield from leaves(each, f"{path}.{key}" if path else str(key))
    else:
        yield path, value


def fields_of(config: Mapping[str, Any], source: str) -> Fields:
    return {name: (value, source) for name, value in leaves(config)}


def next_kubelet_config(shared: Mapping[str, Any], files: Mapping[str, str]) -> Fields:
    """What kubeadm will write to config.yaml."""
    fields = fields_of(shared, SHARED)
    for file, text in patches_for("kubeletconfiguration", files).items():
        for name, value in (change for document in load_documents(text) for change in _changes(document)):
            fields = {each: kept for each, kept in fields.items() if not f"{each}.".startswith(f"{name}.")}
            if value is not None:
                fields[name] = value, file
    return fields


def _changes(patch: Any) -> Iterator[tuple[str, Any]]:
    """None removes a field."""
    if isinstance(patch, Mapping):
        yield from leaves(patch)
    for step in patch if isinstance(patch, list) else ():
        if isinstance(step, Mapping) and step.get("op") in ("add", "replace", "remove"):
            name = str(step.get("path")).strip("/").replace("/", ".").replace("~1", "/")
            yield name, None
            yield from leaves(step.get("value"), name)


def patched_kubelet_fields(files: Mapping[str, str]) -> set[str]:
    """A change to one entry counts for its whole list."""
    texts = patches_for("kubeletconfiguration", files).values()
    names = [name for text in texts for document in load_documents(text) for name, _ in _changes(document)]
    return {re.sub(r"\.(-|\d+)(\..*)?$", "", name) for name in names}
