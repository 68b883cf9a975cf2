"""What a journal remembers of one object, and how that object is put back. Pure functions."""

from __future__ import annotations

import copy
from dataclasses import dataclass, field

from ..._kube.last_writer import someone_else
from ..._kube.merge import NORMALISED
from ..._kube.objects import LAST_APPLIED, Json, Ref, content, dig, merge_patch
from ..workloads.daemonset import spec as ds
from ..workloads.fingerprint import ABSENT, digest

_MAPS = ("labels", "annotations")
_ALWAYS_OURS = (LAST_APPLIED, NORMALISED, ds.FINGERPRINT, ds.HELD)


def signature(obj: Json | None) -> str:
    """Differs if someone changed the object. Our own marks and a trigger's images do not count."""
    if obj is None or not ds.is_daemonset(obj):
        return digest(obj)
    return digest({**obj, "spec": ds.comparable(_signed_spec(obj))})


def _signatures(obj: Json | None) -> set[str]:
    """Also the one that release 0.1.0 stored on Kubernetes 1.33 and older."""
    if obj is None or not ds.is_daemonset(obj):
        return {signature(obj)}
    spec = _signed_spec(obj)
    template = {**spec["template"], "metadata": {**spec["template"]["metadata"], "creationTimestamp": None}}
    return {signature(obj), digest({**obj, "spec": {**spec, "template": template}})}


def _signed_spec(daemonset: Json) -> Json:
    unmarked = ds.marked(ds.released(daemonset), None, "-")
    return {**unmarked["spec"], "template": ds.untriggered_template(unmarked)}


@dataclass
class Entry:
    ref: Ref
    before: Json | None
    written: list[str] = field(default_factory=list)  # signatures of each state that we may have left it in
    keys: dict[str, list[str]] = field(default_factory=dict)  # labels and annotations that we changed

    @classmethod
    def starting_from(cls, ref: Ref, live: Json | None) -> Entry:
        return cls(ref, live and content(ds.released(live)))

    def note(self, after: Json | None) -> bool:
        """True if this state is news."""
        known = (list(self.written), dict(self.keys))
        if not self.has_written(after):
            self.written.append(signature(after))
        for name in _MAPS if after and self.before else ():
            old, new = (dig(obj, "metadata", name) or {} for obj in (self.before, after))
            changed = {key for key, _ in old.items() ^ new.items()} - {*_ALWAYS_OURS, ds.TEMPLATE_GENERATION}
            if changed:
                self.keys[name] = sorted({*self.keys.get(name, ()), *changed})
        return known != (self.written, self.keys)

    def has_written(self, obj: Json | None) -> bool:
        return not _signatures(obj).isdisjoint(self.written)

    def is_ours(self, live: Json | None) -> bool:
        """Whether nobody else has changed the object since."""
        return self.has_written(live) or signature(live) == signature(self.before)

    def is_restored(self, live: Json | None) -> bool:
        if live is None or self.before is None:
            return False
        is_restart = ds.is_daemonset(live) and ds.rolled_at(live) != ds.rolled_at(self.before)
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
        if ds.is_daemonset(before):
            ds.keep_triggered_images(before, live)
        return {**before, "metadata": metadata}
