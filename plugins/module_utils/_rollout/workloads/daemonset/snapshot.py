"""One DaemonSet as one read found it, and what follows from that. Pure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...._kube.objects import Json, Ref, annotation, controller_of, dig, resource_version
from ...._kube.status import is_observed
from ...._pods import diagnosis
from ...._pods.pod import HASH_LABEL, Event, Node, Pod
from ...._pods.references import is_config
from .. import pod_template
from ..consumed import ConsumedConfig
from ..fingerprint import Objects
from . import spec as ds
from .pause import Pause


@dataclass(frozen=True)
class Snapshot(ConsumedConfig):
    live: Json | None
    revisions: Sequence[Json] = ()
    pods: Sequence[Pod] = ()
    nodes: Sequence[Node] | None = None  # None for a user who may not read them
    inputs: Objects = field(default_factory=dict)
    key: bytes | None = None
    events: Sequence[Event] = ()

    @cached_property
    def revision(self) -> str:
        """The hash that new pods get. Empty while the controller has yet to see the template."""
        return _hash(self._current_revision)

    @cached_property
    def hashes(self) -> frozenset[str]:
        """Those of current pods. After an upgrade of Kubernetes, the live template may have several revisions."""
        current = self._current_revision
        same = (each for each in self._owned_revisions if current and _template(each) == _template(current))
        return frozenset(map(_hash, same))

    @cached_property
    def current_pods(self) -> list[Pod]:
        return [pod for pod in self._running if pod.revision in self.hashes]

    @cached_property
    def pause(self) -> Pause | None:
        """A mark beside the canary's own template is left from a promotion that was killed."""
        pause = Pause.read(self.live)
        return pause if pause and pause.revision not in self.hashes else None

    @cached_property
    def unpaused(self) -> Json | None:
        """The DaemonSet with its canary's template and fingerprint."""
        live, pause = self.live, self.pause
        revision = next((each for each in self._owned_revisions if pause and _hash(each) == pause.revision), None)
        if not (live and pause and revision):
            return None
        return pod_template.marked(pod_template.with_template(live, _template(revision)), pause.fingerprint, None)

    @cached_property
    def canary(self) -> list[Pod]:
        """Those of its pods that are left."""
        return [pod for pod in self._running if pod.revision == self.pause.revision] if self.pause else []

    @cached_property
    def canary_troubles(self) -> dict[str, str]:
        """By node."""
        return {pod.node: cause for pod in self.canary if self.pause and (cause := self.pause.trouble(pod))}

    @property
    def first_canary_trouble(self) -> str | None:
        return next((f"on {node}, {cause}" for node, cause in sorted(self.canary_troubles.items())), None)

    @property
    def is_healthy(self) -> bool:
        down = {node.name for node in self.nodes or () if not node.ready}
        pods = [pod for pod in self._running if pod.node not in down]
        runs_well = (
            pod.revision in self.hashes and pod.ready and not (pod.crashes or pod.stale_config) for pod in pods
        )
        return bool(pods) and all(runs_well) and not self.edited

    @cached_property
    def last_good_template(self) -> Json | None:
        """The template of the older pods that still work, if no pod has proved the live one."""
        if any(pod.ready for pod in self.current_pods) and not self._current_pods_fail:
            return None
        working = {pod.revision for pod in self._running if pod.ready} - self.hashes
        return next((_template(each) for each in self._owned_revisions if _hash(each) in working), None)

    @property
    def _current_pods_fail(self) -> bool:
        return any(map(diagnosis.is_broken, self.current_pods)) or all(pod.crashes for pod in self.current_pods)

    @cached_property
    def _running(self) -> list[Pod]:
        uid = dig(self.live, "metadata", "uid")
        return [pod for pod in self.pods if pod.owner in (None, uid) and pod.grace is None]

    @cached_property
    def _owned_revisions(self) -> list[Json]:
        """The newest first."""
        uid = dig(self.live, "metadata", "uid")
        owned = (each for each in self.revisions if dig(controller_of(each), "uid") == uid)
        return sorted(owned, key=lambda revision: revision["revision"], reverse=True)

    @cached_property
    def _current_revision(self) -> Json | None:
        newest = next(iter(self._owned_revisions), None)
        is_current = (
            self.live and newest and (is_observed(self.live) or pod_template.has_template(self.live, _template(newest)))
        )
        return newest if is_current else None

    def started_with(self, pod: Pod, ref: Ref) -> bool:
        """By the order of writes, which needs no clock: the config, then the revision, then the pods made from it.

        A DaemonSet's first generation proves nothing, because it may have adopted its pods.
        """
        config = self.inputs[ref]
        revision = next((each for each in self._owned_revisions if _hash(each) == pod.revision), None)
        if not (config and revision and is_config(ref)):
            return False
        is_made_from_it = pod.generation == annotation(self.live, ds.TEMPLATE_GENERATION) not in (None, "1")
        return is_made_from_it and resource_version(revision) > resource_version(config)


def _hash(revision: Json | None) -> str:
    return str(dig(revision, "metadata", "labels", HASH_LABEL) or "")


def _template(revision: Json) -> Json:
    template = dig(revision, "data", "spec", "template") or {}
    return {key: pod_template.comparable(value) for key, value in template.items() if key != "$patch"}
