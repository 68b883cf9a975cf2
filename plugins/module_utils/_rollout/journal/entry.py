"""What a journal remembers of one object, and how that object is put back. Pure functions."""

from __future__ import annotations

import copy
from dataclasses import dataclass, field
from typing import Any

from ..._kube.last_writer import someone_else
from ..._kube.merge import NORMALISED
from ..._kube.objects import LAST_APPLIED, Json, Ref, content, dig, merge_patch
from ..._pods.references import is_config
from ..workloads import pod_template
from ..workloads.daemonset import spec as ds
from ..workloads.fingerprint import ABSENT, digest
from ..workloads.kinds import kind_of
from . import filled

_MAPS = ("labels", "annotations")
_ALWAYS_OURS = (LAST_APPLIED, NORMALISED, pod_template.FINGERPRINT, ds.HELD, ds.PAUSED)
_NEVER_OURS = (ds.TEMPLATE_GENERATION, "deployment.kubernetes.io/revision")
_ANY = "any"  # among the signatures of config that we made empty, for a controller to fill


def signature(obj: Json | None) -> str:
    """Differs if someone changed the object. Our own marks and what the cluster steers do not count."""
    return _signatures(obj)[0]


def _signatures(obj: Json | None) -> list[str]:
    """Also those that earlier releases stored."""
    if obj is None or is_config(Ref.of(obj)):
        return [digest(obj)]
    kind = kind_of(Ref.of(obj))
    return (
        [digest({**obj, "spec": spec}) for spec in kind.signed_specs(obj)] if kind else [digest(filled.left_out(obj))]
    )


@dataclass
class Entry:
    ref: Ref
    before: Json | None
    written: list[str] = field(default_factory=list)  # signatures of each state that we may have left it in
    keys: dict[str, list[str]] = field(default_factory=dict)  # labels and annotations that we changed
    shared: dict[str, list[Any]] = field(default_factory=dict)  # what we set in fields that others steer too
    down: int = 0  # the pods that were not available before

    @classmethod
    def starting_from(cls, ref: Ref, live: Json | None) -> Entry:
        kind = kind_of(ref)
        return cls(ref, live and content(kind.at_rest(live) if kind else live))

    def note(self, after: Json | None) -> bool:
        """True if this state is news."""
        known = (list(self.written), dict(self.keys))
        if not self.has_written(after):
            self.written.append(signature(after))
        for name in _MAPS if after and self.before else ():
            old, new = (dig(obj, "metadata", name) or {} for obj in (self.before, after))
            changed = {key for key, _ in old.items() ^ new.items()} - {*_ALWAYS_OURS, *_NEVER_OURS}
            if changed:
                self.keys[name] = sorted({*self.keys.get(name, ()), *changed})
        return known != (self.written, self.keys)

    def note_shared(self, live: Json | None, after: Json) -> None:
        kind = kind_of(self.ref)
        for name in kind.shared_fields if kind and live else ():
            if dig(live, "spec", name) != dig(after, "spec", name):
                self.shared.setdefault(name, []).append(dig(after, "spec", name))

    def note_if_placeholder(self, manifest: Json) -> None:
        has_data = any(value for name in ("data", "binaryData") for value in (manifest.get(name) or {}).values())
        if is_config(self.ref) and self.before is None and not has_data:
            self.written.append(_ANY)

    def has_written(self, obj: Json | None) -> bool:
        return not {*_signatures(obj), _ANY}.isdisjoint(self.written)

    def is_ours(self, live: Json | None) -> bool:
        """Whether nobody else has changed the object since."""
        return self.has_written(live) or signature(live) == signature(self.before)

    def is_restored(self, live: Json | None) -> bool:
        if live is None or self.before is None:
            return False
        is_restart = kind_of(self.ref) and pod_template.rolled_at(live) != pod_template.rolled_at(self.before)
        return signature(live) == signature(self.before) and not is_restart

    @property
    def changes_content(self) -> bool:
        return not {*_signatures(self.before), ABSENT}.issuperset(self.written)

    def forget_all_but(self, live: Json | None) -> None:
        """Once the rollout has finished, whoever returns to one of its earlier states makes a release of their own."""
        self.written = [each for each in self.written if each in (*_signatures(live), ABSENT)]

    def changed_by_others(self, live: Json | None) -> str:
        if live is None:
            return f"{self.ref} was deleted by someone else"
        who = someone_else(live, "spec" if "spec" in live else "data")
        return f"{self.ref} was changed by {who}, and is left as it is"

    def restored(self, live: Json | None) -> Json:
        """The old content, with the labels and annotations that others have set meanwhile."""
        before = copy.deepcopy(self.before or {})
        if live is None:
            return before
        keys = {
            "labels": self.keys.get("labels", ()),
            "annotations": (*self.keys.get("annotations", ()), *_ALWAYS_OURS),
        }
        old = {name: {key: dig(before, "metadata", name, key) for key in keys[name]} for name in _MAPS}
        metadata = {key: value for key, value in merge_patch(live["metadata"], old).items() if value != {}}
        kind = kind_of(self.ref)
        if kind is None:
            return {**before, "metadata": metadata}
        theirs = {name: dig(live, "spec", name) for name in kind.shared_fields}
        theirs = {name: value for name, value in theirs.items() if value not in self.shared.get(name, ())}
        return kind.restored(merge_patch({**before, "metadata": metadata}, {"spec": theirs}), live)
