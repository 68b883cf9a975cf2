"""The read-only view: which nodes run something stale or broken, and why."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from ...._kube.client import Client
from ...._kube.lists import Source
from ...._kube.objects import Json, Ref, dig
from ...._pods.pod import HASH_LABEL, Event, Pod
from ...._pods.references import is_secret
from ...options import Selection
from ...output.task_output import TaskOutput
from ...reader import Reader, pods_of, warnings_in
from ...verdict.daemonset import DaemonSetVerdict
from ...verdict.goal import DaemonSetGoal
from .. import pod_template
from ..fingerprint import Fingerprint, recorded_inputs, uses
from . import spec as ds
from .container_output import ContainerOutput
from .node_progress import Goal
from .snapshot import Snapshot


def describe_daemonsets(
    client: Client, selection: Selection, warn: Callable[[str], None] = lambda text: None
) -> list[Json]:
    """The `daemonsets` of k8s_daemonset_info."""
    output = TaskOutput(warn)
    reader = Reader(client, output.warn)
    reader.secrets = output.secrets
    return output.result_of(lambda: describe_all(client, reader, selection))


def describe_all(client: Client, reader: Reader, selection: Selection) -> list[Json]:
    daemonsets = reader.daemonsets(selection)
    if not daemonsets:
        return []
    everything = Source("v1", "Pod", selection.namespace, HASH_LABEL, keep=Pod.of)
    source = pods_of(daemonsets[0]) if len(daemonsets) == 1 else everything
    pods: defaultdict[str | None, list[Pod]] = defaultdict(list)
    listed: list[Pod] = reader.list(source)
    for pod in listed:
        pods[pod.owner].append(pod)
    revisions = client.list(ds.API_VERSION, "ControllerRevision", source.namespace, source.label_selector)
    snapshots = {Ref.of(each): _snapshot(reader, each, revisions, pods[each["metadata"]["uid"]]) for each in daemonsets}
    snapshots = {ref: ContainerOutput(client, reader, ref).snapshot(each) for ref, each in snapshots.items()}
    verdicts = (
        DaemonSetVerdict(Ref.of(each), snapshots[Ref.of(each)], _goal(reader, snapshots[Ref.of(each)], each))
        for each in daemonsets
    )
    return [_describe(each, verdict) for each, verdict in zip(daemonsets, verdicts, strict=True)]


def _snapshot(reader: Reader, daemonset: Json, revisions: list[Json], pods: list[Pod]) -> Snapshot:
    ref, recorded = Ref.of(daemonset), recorded_inputs(daemonset)
    key = reader.key(ref) if any(map(is_secret, recorded)) else None
    fingerprint = Fingerprint.read(daemonset, key)
    inputs = reader.inputs(each for each in recorded if fingerprint.knows(each) and reader.serves(each))
    snapshot = Snapshot(daemonset, revisions, pods, reader.nodes, inputs, key)
    if len(pods) >= (dig(daemonset, "status", "desiredNumberScheduled") or 0) and all(pod.ready for pod in pods):
        return snapshot
    events: list[Event] | None = reader.if_allowed(lambda: reader.list(warnings_in(ref.namespace)))
    return replace(snapshot, events=events or ())


def _goal(reader: Reader, snapshot: Snapshot, daemonset: Json) -> DaemonSetGoal:
    """During a pause, both the canary and the old pods are what should run."""
    hashes = frozenset([snapshot.pause.revision] if snapshot.pause else ())
    labels = reader.project_labels(daemonset["metadata"]["namespace"])
    return DaemonSetGoal(
        Goal(
            uid="",
            revision="",
            pod_spec=pod_template.pod_spec(daemonset),
            project_labels=labels,
            replace=False,
            hashes=hashes,
        )
    )


def _describe(daemonset: Json, verdict: DaemonSetVerdict) -> Json:
    by_node = verdict.states.by_node
    found = {name: verdict.condition(name) for name in sorted(by_node)}
    snapshot = verdict.snapshot
    found.update({node: ("unhealthy", cause) for node, cause in snapshot.canary_troubles.items() if node in found})
    wanted = {*recorded_inputs(daemonset), *(use.ref for use in uses(daemonset))}
    return {
        "name": verdict.ref.name,
        "namespace": verdict.ref.namespace,
        "strategy": ds.strategy(daemonset),
        "held": ds.is_held(daemonset),
        "paused": snapshot.pause and snapshot.pause.result(snapshot.canary),
        "drain_only": ds.is_drain_only(daemonset),
        "config_verified": wanted <= snapshot.inputs.keys(),
        "current": [name for name, (state, _) in found.items() if state == "current"],
        "nodes": [
            {
                "node": name,
                "pod": next((pod.name for pod in by_node[name].pods.values()), None),
                "state": state,
                "reason": reason,
            }
            for name, (state, reason) in found.items()
            if state not in (None, "current")
        ],
    }
