"""Where an object differs from the manifest that a revision applied. Pure functions."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator

from ..._kube.merge import is_equivalent
from ..._kube.objects import Json, Ref, differences
from ..._text import first_few
from ..workloads import copies
from ..workloads.fingerprint import uses
from ..workloads.kinds import kind_of
from ..workloads.protocol import Workload
from ..workloads.replicated.job import expires
from .history import Recorded


def recorded(manifest: Json, written: Json | None) -> Recorded:
    """What the server or a webhook made of the manifest is no drift."""
    return Recorded(manifest, dict(_deviations(manifest, written)) if written else {})


def of(recorded: Recorded, live: Json | None) -> str | None:
    """Reads on from the object's name. It quotes no value."""
    if live is None:
        return None if expires(recorded.manifest) else "is gone"
    fields = [path for path, found in _deviations(recorded.manifest, live) if recorded.accepted.get(path) != found]
    return f"differs in {first_few(fields, 5)}" if fields else None


def _deviations(manifest: Json, live: Json) -> Iterator[tuple[str, str]]:
    """An empty value is for a controller to fill."""
    kind = kind_of(Ref.of(manifest))
    wanted = kind.completed(manifest, live) if kind else manifest
    shared = [("spec", name) for name in kind.shared_fields] if kind else []
    for each in differences(wanted, _at_rest(kind, manifest, live) if kind else live):
        is_empty = each.wanted in ("", [], {}, None)
        if not (is_empty or each.path in shared or is_equivalent(each)):
            yield each.field, hashlib.sha256(json.dumps(each.found, sort_keys=True).encode()).hexdigest()[:16]


def _at_rest(kind: Workload, manifest: Json, live: Json) -> Json:
    declared = {use.ref for use in uses(manifest)}
    originals = {copy: original for original, copy in copies.named_by(live).items() if original in declared}
    return copies.naming(kind.at_rest(live), originals)
