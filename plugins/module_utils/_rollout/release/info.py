"""The read-only view of a release: its workloads, its history, and what has drifted."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..._errors import UpkeepError
from ..._kube.client import Client
from ..._kube.objects import Json, Ref
from ..._manifest import hooks
from ..._pods.pod import Event
from ..._text import first_few
from ..journal import store as journals
from ..options import Selection
from ..output.task_output import TaskOutput
from ..reader import Reader, warnings_in
from ..verdict.goal import ReplicatedGoal
from ..verdict.replicated import ReplicatedVerdict
from ..workloads.daemonset.info import describe_all
from ..workloads.daemonset.spec import is_daemonset_ref
from ..workloads.fingerprint import recorded_inputs, uses
from ..workloads.kinds import is_replicated, kind_of
from ..workloads.replicated.job import expires
from . import drift, store
from .history import History

_WORST_FIRST = ("unhealthy", "missing", "stale", "unreachable")


def describe_release(client: Client, release: Ref, warn: Callable[[str], None] = lambda text: None) -> Json:
    """The result of k8s_daemonset_info."""
    output = TaskOutput(warn)
    reader = Reader(client, output.warn, release)
    reader.secrets = output.secrets
    return output.result_of(lambda: _describe(client, reader, release))


def _describe(client: Client, reader: Reader, release: Ref) -> Json:
    history, journal = store.read(client, release), journals.read(client, release, only_pending=True)
    is_unfinished = bool(journal and journal.attempt_since(history.number))
    if not (history.number or is_unfinished):
        raise UpkeepError(f"There is no {release}: no revision of it is on record.")
    reader.secrets.note(
        [*history.manifests.values(), *(each.before for each in (journal.entries.values() if journal else ()))]
    )
    refs = [ref for ref, body in history.manifests.items() if not hooks.is_run(body)]
    refs += [ref for ref in journal.entries if kind_of(ref) and ref not in refs] if journal and is_unfinished else []
    lives = reader.inputs(ref for ref in refs if reader.serves(ref))
    daemonsets = {
        ref: next(iter(describe_all(client, reader, Selection(ref.namespace, ref.name))), None)
        for ref in filter(is_daemonset_ref, refs)
    }
    states = {ref: _of_replicated(reader, history, ref, live) for ref, live in lives.items() if is_replicated(ref)}
    states.update({ref: _of_daemonset(each) for ref, each in daemonsets.items()})
    is_paused = is_unfinished and any(each and each["paused"] for each in daemonsets.values())
    ours = journal.entries if journal and is_paused else {}
    drifted = {
        ref: drift.of(history.objects[ref], live)
        for ref, live in lives.items()
        if ref in history.objects and not (ref in ours and ours[ref].has_written(live))
    }
    return {
        "revision": history.number,
        "unfinished": is_unfinished and not is_paused,
        "paused": is_paused,
        "history": [
            {"revision": each.number, "time": each.time, "returned_to": each.returned_to} for each in history.revisions
        ],
        "workloads": [
            {"kind": ref.kind, "namespace": ref.namespace, "name": ref.name, "state": state, "reason": reason}
            for ref, (state, reason) in states.items()
        ],
        "daemonsets": list(filter(None, daemonsets.values())),
        "drift": [{"object": str(ref), "reason": f"it {found}"} for ref, found in drifted.items() if found],
    }


def _of_replicated(reader: Reader, history: History, ref: Ref, live: Json | None) -> tuple[str, str]:
    if live is None:
        return ("current", "") if expires(history.manifests.get(ref)) else ("missing", "it does not exist")
    inputs = {*(use.ref for use in uses(live)), *filter(reader.serves, recorded_inputs(live))}
    snapshot = reader.replicated(ref, live, inputs)
    kind = snapshot.kind
    is_down = kind.available(snapshot) < kind.wanted(snapshot) or any(not pod.ready for pod in snapshot.running)
    if is_down:
        events: list[Event] | None = reader.if_allowed(lambda: reader.list(warnings_in(ref.namespace)))
        snapshot = replace(snapshot, events=events or ())
    verdict = ReplicatedVerdict(ref, snapshot, ReplicatedGoal())
    if verdict.unfinished and is_down:
        return "unhealthy", verdict.unfinished
    reason = verdict.stale or verdict.unfinished
    return ("stale", reason) if reason else ("current", "")


def _of_daemonset(described: Json | None) -> tuple[str, str]:
    if described is None:
        return "missing", "it does not exist"
    worst = min(described["nodes"], key=lambda row: _WORST_FIRST.index(row["state"]), default=None)
    if worst is None or worst["state"] == "unreachable":
        pause = described["paused"]
        return ("paused", f"its canary is on {first_few(pause['nodes']) or 'no node'}") if pause else ("current", "")
    return "stale" if worst["state"] == "stale" else "unhealthy", f"on {worst['node']}, {worst['reason']}"
