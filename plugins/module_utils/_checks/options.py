"""From a list of checks as users write it to typed ones. Needs no cluster."""

from __future__ import annotations

import math
from collections.abc import Sequence

from .._errors import UpkeepError
from .._kube.objects import Json
from . import http, prometheus
from .check import Check
from .command import CommandCheck

_TIMEOUT = 30
_PARSERS = {"http": http.HttpCheck.parse, "prometheus": prometheus.PrometheusCheck.parse, "command": CommandCheck.parse}
SPEC: Json = {
    "type": "list",
    "elements": "dict",
    "options": {
        "name": {"type": "str"},
        "timeout": {"type": "float", "default": _TIMEOUT},
        "http": {"type": "dict", "options": http.SPEC},
        "prometheus": {"type": "dict", "options": prometheus.SPEC},
        "command": {"type": "raw"},  # as a list, Ansible would split a text at its commas
    },
}


def parse_checks(
    listed: Sequence[Json] | None, option: str, kinds: Sequence[str] = tuple(_PARSERS)
) -> tuple[Check, ...]:
    """`listed` has passed SPEC."""
    checks = []
    for number, given in enumerate(listed or (), 1):
        try:
            checks.append(_parse(given, number, kinds))
        except UpkeepError as error:
            raise UpkeepError(f"{option}, entry {number}: {error.message}") from None
    return tuple(checks)


def _parse(given: Json, number: int, kinds: Sequence[str]) -> Check:
    found = [kind for kind in _PARSERS if given[kind] is not None]
    if len(found) != 1 or found[0] not in kinds:
        raise UpkeepError(f"give one of {', '.join(f'`{kind}`' for kind in kinds[:-1])} and `{kinds[-1]}`.")
    kind, timeout = found[0], _TIMEOUT if given["timeout"] is None else given["timeout"]
    if not 0 < timeout < math.inf:
        raise UpkeepError(f"`timeout` takes a number of seconds above 0, not {timeout:g}.")
    return _PARSERS[kind](given["name"] or f"{kind} {number}", timeout, given[kind])
