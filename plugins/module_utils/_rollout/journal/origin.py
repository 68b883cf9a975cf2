"""The state that a new rollout goes back to if it fails: never one that was not seen healthy. Pure functions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ..._kube.managers import is_restart_from_manifest
from ..._kube.objects import RESTARTED_AT, Json, Ref, merge_patch
from ..._pods.pod import Pod
from ..workloads import pod_template
from ..workloads.consumed import ConsumedConfig
from ..workloads.daemonset.snapshot import Snapshot
from ..workloads.fingerprint import Objects
from ..workloads.kinds import kind_of
from .entry import Entry
from .state import Journal, State

_MARKS = dict.fromkeys((pod_template.ROLLED_AT, RESTARTED_AT))


def is_continued(journal: Journal, snapshot: Snapshot, lives: Objects, *, has_checks: bool) -> bool:
    """Whether the last rollout stays part of the next one, so that both go back to the same state.

    With checks, ready pods do not show that a failed install has healed.
    """
    is_ours = all(entry.is_ours(lives[ref]) for ref, entry in journal.entries.items())
    if journal.state is State.FINISHED:  # it may only have been staged
        return is_ours and journal.entry.before is not None and snapshot.last_good_template is not None
    if journal.state is State.UNDONE:
        return False
    if journal.entry.before is None:  # an install that failed and has since healed is worth going back to
        return has_checks or not any(pod.ready for pod in snapshot.current_pods)
    return is_ours or not snapshot.is_healthy


def is_release_continued(journal: Journal, lives: Objects, *, is_healthy: bool, has_checks: bool) -> bool:
    """The same for the pending journal of a release."""
    is_ours = all(entry.is_ours(lives[ref]) for ref, entry in journal.entries.items())
    is_install = journal.attempt and journal.attempt.is_install
    return not is_healthy or (has_checks if is_install else is_ours)


def is_superseded(journal: Journal, snapshot: ConsumedConfig) -> bool:
    """Whether someone else has since made one workload of it well, on config that a rollback would not change."""
    entry = journal.entries.get(Ref.of(snapshot.live)) if snapshot.live else None
    config = [(journal.entries[ref], obj) for ref, obj in snapshot.inputs.items() if ref in journal.entries]
    is_theirs = entry is not None and not entry.is_ours(snapshot.live)
    return is_theirs and snapshot.is_healthy and all(each.is_restored(obj) for each, obj in config)


def last_good(snapshot: Snapshot) -> Json | None:
    """The DaemonSet as its working pods run it."""
    live = snapshot.live
    if live and (template := snapshot.last_good_template):
        return pod_template.with_template(live, template)
    return with_picked_up(snapshot)


def with_picked_up(snapshot: ConsumedConfig) -> Json | None:
    """The workload, with a record of the config that another tool has rolled its pods onto."""
    if (live := snapshot.live) and snapshot.picked_up:
        return pod_template.marked(live, snapshot.fingerprint.updated(snapshot.picked_up).text, None)
    return live


def working_pods(snapshot: Snapshot) -> dict[str, int]:
    """The restarts of each pod that a rollback may leave running, by UID."""
    unproved = snapshot.hashes if snapshot.last_good_template else frozenset()
    return {pod.uid: pod.restarts for pod in snapshot.pods if pod.ready and pod.revision not in unproved}


def outside_restart(entry: Entry, live: Json | None) -> str | None:
    """The mark of someone's `kubectl rollout restart`, if going back would erase it."""
    mark = pod_template.restarted_at(live) if live else None
    if not (live and mark and entry.before) or mark == pod_template.restarted_at(entry.before):
        return None
    return mark if entry.is_ours(live) and not is_restart_from_manifest(live) else None


def is_followed(restart: str, pods: Iterable[Pod]) -> bool:
    """Whether a rollback can keep the restart's mark, and replace no working pod because of it."""
    return all(pod.restarted_at == restart for pod in pods if pod.ready and pod.grace is None)


def keeps_outside_edit(entry: Entry, live: Json | None, declared: Json | None, after: Json) -> bool:
    """Whether `after` still holds something of someone else's, which going back would erase."""
    if live is None or entry.before is None or entry.is_ours(live) or entry.has_written(after):
        return False
    old, theirs, ours = (_leaves(obj) for obj in (entry.before, live, declared))
    return any(
        path not in ours and value == theirs.get(path) != old.get(path) for path, value in _leaves(after).items()
    )


def _leaves(obj: Json | None) -> dict[tuple[str, ...], Any]:
    if obj and (kind := kind_of(Ref.of(obj))):
        not_ours = {**dict.fromkeys(kind.shared_fields), "template": {"metadata": {"annotations": _MARKS}}}
        obj = merge_patch(kind.at_rest(obj), {"spec": not_ours})
    return dict(_walk({name: value for name, value in (obj or {}).items() if name not in ("metadata", "status")}, ()))


def _walk(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, list) and all(isinstance(item, dict) and "name" in item for item in value):
        value = {item["name"]: item for item in value}
    if isinstance(value, dict):
        for key, below in value.items():
            yield from _walk(below, (*path, key))
    else:
        yield path, value
