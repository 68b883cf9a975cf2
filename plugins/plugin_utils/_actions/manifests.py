"""The manifests that a rollout's options name, as found on the controller."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._errors import UpkeepError
from ...module_utils._manifest.documents import Document
from ...module_utils._manifest.load import load_manifests


def read_manifests(action: Any, params: dict[str, Any]) -> tuple[list[Document], list[str]]:
    """The documents, and warnings about them."""
    src = params["src"]
    if src is None and params["definition"] is None:
        return [], []
    try:
        path = src and str(action._find_needle("files", src))
    except AnsibleError:
        raise UpkeepError(f"Cannot find `src` {src} on the controller.") from None
    identity_only = params["state"] in ("absent", "rolled_back")
    return load_manifests(path, params["definition"], params["parameters"], identity_only=identity_only)
