"""The manifests that a rollout's options name, as found on the controller."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._errors import UpkeepError
from ...module_utils._kube.client import Client
from ...module_utils._kube.objects import Ref
from ...module_utils._manifest.documents import Document
from ...module_utils._manifest.files import decoded
from ...module_utils._manifest.load import load_manifests
from .._charts import chart


def read_manifests(action: Any, params: dict[str, Any]) -> tuple[list[Document], list[str]]:
    """The documents of `src` or `definition`, and warnings about them."""
    src = params["src"]
    if src is None and params["definition"] is None:
        return [], []
    path = src and _found(action, "src", src)
    identity_only = params["state"] in ("absent", "rolled_back")
    return load_manifests(
        path,
        params["definition"],
        params["parameters"],
        identity_only=identity_only,
        environment=action.task_environment(),
    )


def has_chart(params: dict[str, Any]) -> bool:
    """A rollback needs only the release's history."""
    return params["chart_ref"] is not None and params["state"] != "rolled_back"


@contextmanager
def opened_chart(action: Any, params: dict[str, Any], release: Ref, client: Client) -> Iterator[chart.Chart]:
    reference, repository, version = params["chart_ref"].strip(), params["chart_repo_url"], params["chart_version"]
    for option, url in (("chart_ref", reference), ("chart_repo_url", repository)):
        if url and re.match(r"\w+://[^/]*@", url):
            raise UpkeepError(
                f"`{option}` holds a login, which would show among the controller's processes. "
                "Use `helm repo add` or `helm registry login` for that."
            )
    path = None if repository or "://" in reference else _chart_path(action, reference)
    if path and version is not None:
        action.warn(f"`chart_version` has no effect, because {reference} is a chart on the controller.")
    files = [_found(action, "values_files", name) for name in params["values_files"] or ()]
    texts = [(name, decoded(_read(action, name), name)) for name in files]
    source = chart.Source(
        reference, path, None if version is None else str(version), repository, texts, params["values"]
    )
    with chart.opened(source, release, client, action.task_environment()) as opened:
        yield opened


def _chart_path(action: Any, reference: str) -> str | None:
    """None for what may be REPOSITORY/NAME."""
    try:
        return _found(action, "chart_ref", os.path.expanduser(reference))
    except UpkeepError:
        if reference.count("/") == 1 and not (reference.startswith((".", "/", "~")) or reference.endswith(".tgz")):
            return None
        raise


def _found(action: Any, option: str, path: str) -> str:
    try:
        return str(action._find_needle("files", path))
    except AnsibleError:
        raise UpkeepError(f"Cannot find `{option}` {path} on the controller.") from None


def _read(action: Any, path: str) -> bytes:
    """It may be under Ansible Vault."""
    try:
        return bytes(action._loader._get_file_contents(path)[0])
    except AnsibleError as error:
        raise UpkeepError(f"Cannot read {path}: {error}") from None
