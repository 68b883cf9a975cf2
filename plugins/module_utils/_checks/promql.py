"""Names within a query, and the judgement of its answer. Pure functions."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

from .._errors import UpkeepError
from .._kube.objects import Json
from .check import Sample, Scope

_VARIABLE = r"\$(?:(nodes|pods)\b|\{(nodes|pods)\})"
_IN_EXACT_MATCH = re.compile(r"""=\s*["'`][^"'`]*""" + _VARIABLE)
_NO_NAME = "-"  # no node or pod has it, and an empty pattern would match every series that lacks the label


def check_variables(query: str) -> None:
    if found := _IN_EXACT_MATCH.search(query):
        raise UpkeepError(f"${found[1] or found[2]} is a pattern, which = and != never match. Use =~ or !~.")


def filled(query: str, scope: Scope) -> str:
    return re.sub(_VARIABLE, lambda found: pattern(getattr(scope, found[1] or found[2])), query)


def pattern(names: Sequence[str]) -> str:
    """With no backslash, so that it means the same within any quotes. A dot is the only sign that a name may hold."""
    return "(?:" + ("|".join(re.sub(r"[^A-Za-z0-9-]", "[.]", name) for name in names) or _NO_NAME) + ")"


def judged(data: Json, least: float | None, most: float | None) -> list[Sample]:
    """`data` is that of a successful answer. NaN is within no bound."""
    least, most = -math.inf if least is None else least, math.inf if most is None else most
    return [Sample(series, value, least <= float(value) <= most) for series, value in _values(data)]


def _values(data: Json) -> Iterator[tuple[str, str]]:
    if data["resultType"] in ("scalar", "string"):
        yield "the query", data["result"][1] if data["resultType"] == "scalar" else "NaN"
        return
    for series in data["result"]:
        labels = dict(series["metric"])
        name = labels.pop("__name__", "") + "{" + ",".join(f'{key}="{labels[key]}"' for key in sorted(labels)) + "}"
        # A native histogram is no number.
        points = series.get("values") or [series.get("value") or (0, "NaN")]
        yield from ((f"series {name}", value) for value in dict.fromkeys(value for _, value in points))
