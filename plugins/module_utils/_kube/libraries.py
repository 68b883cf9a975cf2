"""Whether this Python has the libraries that talking to a cluster takes."""

from __future__ import annotations

from importlib.util import find_spec

# `kubernetes` is slow to import, so only the rare paths that use it do. They must not find it missing after a write.
_IMPORT_NAMES = {"kubernetes": "kubernetes", "urllib3": "urllib3", "PyYAML": "yaml"}

MISSING_LIBRARY = next((library for library, name in _IMPORT_NAMES.items() if find_spec(name) is None), None)
