"""The forms of Kubernetes' names."""

from __future__ import annotations

import re

_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"


def is_namespace_name(name: object) -> bool:
    return isinstance(name, str) and len(name) <= 63 and bool(re.fullmatch(_LABEL, name))


def is_dns_name(name: object, longest: int = 253) -> bool:
    return isinstance(name, str) and len(name) <= longest and bool(re.fullmatch(rf"{_LABEL}(\.{_LABEL})*", name))
