"""The result's `diff`."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from contextlib import suppress

from ..._kube.apply import comparable, differs
from ..._kube.objects import Json, Ref
from ..._text import first_few
from ..workloads import copies
from .redaction import masked
from .result import Outcome

with suppress(ImportError):  # the client names the missing library
    import yaml


def of_objects(pairs: Iterable[tuple[Json | None, Json | None]]) -> list[Json]:
    """Copies of config are left out, and go by their originals' names."""
    changed = [(before, after) for before, after in pairs if after is None or differs(before, after)]
    entries = (_entry(before, after) for before, after in changed if not copies.is_copy(Ref.of(after or before or {})))
    return [entry for entry in entries if entry["before"] != entry["after"]]


def of_pods(outcomes: Iterable[Outcome]) -> list[Json]:
    entries = []
    for outcome in outcomes:
        if nodes := [row["node"] for row in outcome.having("updated") + outcome.having("restored")]:
            evicted = first_few(pod for row in outcome.rows for pod in row.get("evicted", ()))
            text = f"{outcome.ref}: new pods on {first_few(nodes)} ({'; '.join(outcome.reasons)})\n"
            entries.append({"prepared": text + (f"Its drains evict {evicted}\n" if evicted else "")})
        elif outcome.reasons and outcome.state in ("updated", "restored"):
            old = f" in place of {first_few(outcome.pods)}" if outcome.pods else ""
            entries.append({"prepared": f"{outcome.ref}: new pods{old} ({'; '.join(outcome.reasons)})\n"})
    return entries


def _entry(before: Json | None, after: Json | None) -> Json:
    name = str(Ref.of(after or before or {}))
    return {
        "before_header": name,
        "after_header": name,
        "before": copies.without_suffixes(_text(before and masked(before))),
        "after": copies.without_suffixes(_text(after and masked(after, before))),
    }


def _text(obj: Json | None) -> str:
    """No line is folded, or a Secret's value in it would no longer be recognised."""
    return yaml.dump(comparable(obj), Dumper=yaml.SafeDumper, allow_unicode=True, width=sys.maxsize) if obj else ""
