"""Reads kubeconfig files, and merges them by kubectl's rules."""

from __future__ import annotations

import base64
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ansible.module_utils.parsing.convert_bool import boolean

from .._errors import UpkeepError
from .._text import first_few
from .objects import Json

with suppress(ImportError):  # Transport names the missing library
    import yaml

VAULT_HEADER = b"$ANSIBLE_VAULT;"
_LONGEST_FILE_NAME = 120
# The fields that name a file, each with the field that holds the content instead.
FILE_FIELDS = {
    "certificate-authority": "certificate-authority-data",
    "client-certificate": "client-certificate-data",
    "client-key": "client-key-data",
    "tokenFile": "token",
}
_TEXT_FIELDS = (
    *("cluster", "user", "server", "tls-server-name", "proxy-url", "username", "password", "as", "as-uid"),
    *FILE_FIELDS,
    *FILE_FIELDS.values(),
)
_SHAPES: dict[str, Any] = {
    **dict.fromkeys(_TEXT_FIELDS, str),
    "insecure-skip-tls-verify": bool,
    "as-groups": [str],
    "as-user-extra": {str: [str]},
    "extensions": [dict],
    "auth-provider": {"name": str, "config": {str: str}},
    "exec": {
        **dict.fromkeys(("apiVersion", "command", "installHint", "interactiveMode"), str),
        "args": [str],
        "env": [{"name": str, "value": str}],
        "provideClusterInfo": bool,
    },
}


class KubeconfigError(UpkeepError):
    """Its message completes "Cannot use kubeconfig NAME: ", and never quotes a value: any may be a key."""


class NoContextError(KubeconfigError):
    """Nothing is wrong with the files, but they are missing or choose no context."""


class Source(NamedTuple):
    """One kubeconfig. It has no path if it was given as a dictionary."""

    path: str | None
    config: Json


class Entry(NamedTuple):
    """A cluster, a user or a context, with absolute paths and without empty fields."""

    name: str
    fields: Json
    path: str | None = None


class Selection(NamedTuple):
    context: str
    cluster: Entry
    user: Entry | None  # None if the context names a user that no file has


def paths_in(listed: str, environment: Mapping[str, str]) -> list[str]:
    home = environment.get("HOME") or "~"
    names = [listed] if os.path.exists(listed) else filter(None, listed.split(os.pathsep))
    return list(dict.fromkeys(os.path.expanduser(home + name[1:] if name[:2] == "~/" else name) for name in names))


def read(paths: Sequence[str]) -> list[Source]:
    """Files that do not exist are passed over, unless all are missing."""
    sources = []
    for path in paths:
        try:
            sources.append(parse(Path(path).read_bytes(), path))
        except FileNotFoundError:
            continue
        except OSError as error:
            raise KubeconfigError(f"{shown(path)} cannot be read ({error.strerror}).") from None
    if not sources:
        raise NoContextError("there is no such file.")
    return sources


def parse(data: bytes, path: str) -> Source:
    if data.startswith(VAULT_HEADER):
        raise KubeconfigError(f"{path} is encrypted, and only the controller can open it. Name it in `kubeconfig`.")
    try:
        config = first_document(data)
    except ValueError as error:
        raise KubeconfigError(f"{path} is not a kubeconfig file: {error}.") from None
    if not isinstance(config, dict) or config.get("kind") not in (None, "", "Config"):
        raise KubeconfigError(f"{path} is not a kubeconfig file.")
    return Source(os.path.abspath(path), config)


def select(sources: Sequence[Source], context_name: str | None) -> Selection:
    """The first file that has an entry gives all of it, and the first that sets `current-context` gives that."""
    name = context_name or next(filter(None, (source.config.get("current-context") for source in sources)), None)
    if not name:
        raise NoContextError("it sets no current-context, and the task gives no `context`.")
    context = _find(sources, "context", str(name))
    if context is None:
        known = first_few(str(item.get("name")) for source in sources for item in _listed(source, "context"))
        raise KubeconfigError(f"it has no context {name}" + (f", only {known}." if known else "."))
    cluster_name, user_name = context.fields.get("cluster", ""), context.fields.get("user", "")
    cluster = _find(sources, "cluster", cluster_name)
    if cluster is None:
        raise KubeconfigError(f"context {name} names the cluster {cluster_name!r}, which is not defined.")
    return Selection(context.name, cluster, _find(sources, "user", user_name) if user_name else Entry("", {}))


def content(fields: Json, file_field: str) -> bytes | None:
    """A certificate or a key, whether it is embedded or in a file."""
    data_field = FILE_FIELDS[file_field]
    try:
        if data_field in fields:
            return base64.b64decode(fields[data_field])
        return Path(fields[file_field]).read_bytes() if file_field in fields else None
    except OSError as error:
        raise UpkeepError(f"Cannot read the {file_field} {shown(fields[file_field])}: {error.strerror}.") from None
    except ValueError:
        raise UpkeepError(f"The kubeconfig's {data_field} is not base64.") from None


def shown(path: str) -> str:
    """For a message. People paste a file's content where its name belongs."""
    is_content = "\n" in path or any(len(name) > _LONGEST_FILE_NAME for name in path.split(os.sep))
    return "(not a file's name)" if is_content else path


def single(cluster: Json, user: Json | None, context: str = "-", cluster_name: str = "-", user_name: str = "-") -> Json:
    """A kubeconfig with one context."""
    return {
        "current-context": context,
        "contexts": [{"name": context, "context": {"cluster": cluster_name, "user": user_name}}],
        "clusters": [{"name": cluster_name, "cluster": cluster}],
        "users": [] if user is None else [{"name": user_name, "user": user}],
    }


def first_document(data: bytes) -> Any:
    """Of JSON or YAML. Its ValueError, unlike a parser's, quotes nothing."""
    with suppress(ValueError):
        return json.loads(data)
    try:
        return next(yaml.load_all(data, getattr(yaml, "CSafeLoader", yaml.SafeLoader)), None) or {}
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError("it is not YAML or JSON" + (f" (line {mark.line + 1})" if mark else "")) from None


def _listed(source: Source, kind: str) -> list[Json]:
    items: list[Json] = _shaped(source.config.get(f"{kind}s") or [], [dict], f"{kind}s")
    return items


def _find(sources: Sequence[Source], kind: str, name: str) -> Entry | None:
    for source in sources:
        found = [item.get(kind) or {} for item in _listed(source, kind) if str(item.get("name")) == name]
        if any(other != found[0] for other in found):
            raise KubeconfigError(f"{source.path or 'it'} has more than one {kind} with the name {name}.")
        if found:
            fields = _shaped(found[0], _SHAPES, f"{kind} {name}")
            return Entry(name, _anchored(fields, os.path.dirname(source.path or "")), source.path)
    return None


def _shaped(value: Any, shape: Any, where: str) -> Any:
    """The value, checked against an entry of _SHAPES. Unknown and empty fields are dropped."""
    if shape is str and not isinstance(value, dict | list):
        return "" if value is None else str(value)
    if shape is bool:
        with suppress(TypeError):
            return boolean(value)
    elif shape is dict and isinstance(value, dict):
        return value
    elif isinstance(shape, list) and isinstance(value, list):
        return [_shaped(item, shape[0], f"an item of {where}") for item in value]
    elif isinstance(shape, dict) and isinstance(value, dict):
        return {
            str(key): _shaped(item, inner, f"{key} of {where}")
            for key, item in value.items()
            if (inner := shape.get(key, shape.get(str))) and item not in (None, "", [])
        }
    wanted = {str: "text", bool: "true or false", list: "a list"}.get(shape if isinstance(shape, type) else type(shape))
    raise KubeconfigError(f"{where} must be {wanted or 'a mapping'}.")


def _anchored(fields: Json, folder: str) -> Json:
    def absolute(path: str) -> str:
        return os.path.abspath(os.path.join(folder, path))

    anchored = fields | {name: absolute(fields[name]) for name in FILE_FIELDS if name in fields}
    if os.sep in fields.get("exec", {}).get("command", ""):
        anchored["exec"] = fields["exec"] | {"command": absolute(fields["exec"]["command"])}
    return anchored
