"""What a container wrote, in its status, its probes and its log, is shown only if the values that it had are known."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from ...._errors import UpkeepError
from ...._kube.client import ApiError, Client
from ...._kube.objects import Json, Ref, dig
from ...._pods.pod import HASH_LABEL, Event, Pod
from ...._pods.quoted_output import event_shown, pod_shown, withheld
from ...._pods.references import is_secret
from ...journal import store
from ..fingerprint import ABSENT, recorded_inputs, reloads_in_place, uses
from .snapshot import Snapshot

if TYPE_CHECKING:
    from ...reader import Reader


class ContainerOutput:
    """Reads the Secrets of one DaemonSet's pods, so that `reader.secrets` has them, once a pod has said something."""

    def __init__(self, client: Client, reader: Reader, daemonset: Ref) -> None:
        self._client, self._reader, self._ref = client, reader, daemonset
        self._doubts: dict[tuple[object, ...], str | None] = {}

    def text(self, pod: Pod, text: str) -> str:
        """The text, or why it is withheld."""
        if not text:
            return text
        alike = (pod.revision, pod.generation, pod.secrets, pod.stale_config)
        if alike not in self._doubts:
            try:
                self._doubts[alike] = self._doubt(pod)
            except UpkeepError:
                return withheld("the pod's Secrets could not be read")
        return withheld(doubt) if (doubt := self._doubts[alike]) else text

    def pod(self, pod: Pod) -> Pod:
        return pod_shown(pod, lambda text: self.text(pod, text))

    def event(self, event: Event, pod: Pod | None) -> Event:
        return event_shown(event, lambda text: self.text(pod, text)) if pod else event

    def snapshot(self, snapshot: Snapshot) -> Snapshot:
        pods = {pod.uid: self.pod(pod) for pod in snapshot.pods}
        events = [self.event(event, pods.get(event.subject)) for event in snapshot.events]
        return replace(snapshot, pods=list(pods.values()), events=events)

    def _doubt(self, pod: Pod) -> str | None:
        """Why the pod may have a value that is not known."""
        if (live := self._client.get(self._ref)) is None:
            return f"{self._ref} is gone" if pod.secrets else None
        snapshot = _as_made(Snapshot(live, self._reader.revisions(live), [pod]), pod)
        optional = {use.ref: use.optional for use in uses(snapshot.live or live) if is_secret(use.ref)}
        found: dict[Ref, Json | None] = {}
        for ref in dict.fromkeys([*pod.secrets, *optional]):
            try:
                found[ref] = self._reader.get(ref)
            except ApiError as error:
                if error.status != 403:
                    raise
                return f"{ref} may not be read"
        if not found:
            return None
        if pod.stale_config:
            return "the pod started with config that was rolled back"
        self._note_journal()
        snapshot = replace(snapshot, inputs=found, key=self._reader.key(self._ref))
        return next(
            filter(None, (self._lost_value(snapshot, pod, ref, optional.get(ref, False)) for ref in found)), None
        )

    def _note_journal(self) -> None:
        with suppress(UpkeepError):  # then its old values stay unknown
            if journal := store.read(self._client, self._ref, only_pending=False):
                self._reader.secrets.note(entry.before for entry in journal.entries.values())

    def _lost_value(self, snapshot: Snapshot, pod: Pod, ref: Ref, optional: bool) -> str | None:
        fingerprint = snapshot.fingerprint
        if reloads_in_place(snapshot.inputs[ref]):
            return f"{ref} may have changed since the pod started"
        if ref in recorded_inputs(snapshot.live) and ref not in fingerprint.inputs:
            return f"{ref} cannot be compared with the fingerprint, for lack of its key"
        if not fingerprint.knows(ref):
            return f"{ref} is gone" if snapshot.inputs[ref] is None and not optional else None
        known = (ABSENT, *(fingerprint.digest(ref, each) for each in self._reader.secrets.versions(ref)))
        if ref in snapshot.lacking(pod) and fingerprint.inputs[ref] not in known:
            return f"{ref} has changed since the pod started"
        return None


def _as_made(snapshot: Snapshot, pod: Pod) -> Snapshot:
    """For an old pod, the DaemonSet of its time: a revision keeps the annotations, and so the fingerprint."""
    own = (each for each in snapshot.revisions if dig(each, "metadata", "labels", HASH_LABEL) == pod.revision)
    if not snapshot.live or pod.revision in snapshot.hashes or not (revision := next(own, None)):
        return snapshot
    metadata = {**snapshot.live["metadata"], "annotations": revision["metadata"].get("annotations") or {}}
    return Snapshot({**snapshot.live, "metadata": metadata, "spec": revision["data"]["spec"]})
