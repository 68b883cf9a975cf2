"""Whether this Python has the libraries that talking to a cluster takes."""

from __future__ import annotations

from importlib.util import find_spec


def _missing() -> str | None:
    # `kubernetes` is slow to import, so only the rare paths that use it do. They must not miss it after a write.
    for library, name in (("kubernetes", "kubernetes"), ("PyYAML", "yaml")):
        if find_spec(name) is None:
            return library
    try:
        from urllib3 import HTTPHeaderDict  # noqa: F401  # distributions still ship 1.26, which lacks it
    except ImportError:
        return "urllib3>=2"
    return None


MISSING_LIBRARY = _missing()
