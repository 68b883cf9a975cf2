"""The read-only view: which nodes run something stale or broken, and why."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable

from ...._kube.client import Client
from ...._kube.objects import Json, Ref, dig
from ...._kube.watch import Source
from ...options import Selection
from ...reader import Reader, current_revision, pods_of
from ..fingerprint import Fingerprint, is_secret, recorded_inputs, uses
from ..pod import HASH_LABEL, Event, Pod
from . import spec as ds
from .node_states import Goal, NodeProgress, NodeState, NodeStates


def describe_daemonsets(
    client: Client, selection: Selection, warn: Callable[[str], None] = lambda text: None
) -> list[Json]:
    """The `daemonsets` of k8s_daemonset_info."""
    reader, namespace = Reader(client, warn), selection.namespace
    daemonsets = reader.daemonsets(selection)
    if not daemonsets:
        return []
    source = pods_of(daemonsets[0]) if len(daemonsets) == 1 else Source("v1", "Pod", namespace, HASH_LABEL, keep=Pod.of)
    pods: defaultdict[str | None, list[Pod]] = defaultdict(list)
    listed: list[Pod] = reader.list(source)
    for pod in listed:
        pods[pod.owner].append(pod)
    revisions = client.list(ds.API_VERSION, "ControllerRevision", source.namespace, source.label_selector)
    return [
        _describe(reader, each, current_revision(each, revisions), pods[each["metadata"]["uid"]]) for each in daemonsets
    ]


def _describe(reader: Reader, daemonset: Json, revision: str, pods: list[Pod]) -> Json:
    ref, now = Ref.of(daemonset), time.time()
    goal = Goal(
        uid=daemonset["metadata"]["uid"],
        revision=revision or "not made yet",
        pod_spec=ds.pod_spec(daemonset),
        project_labels=reader.project_labels(ref.namespace or ""),
        replace=False,
    )
    states = NodeStates(goal, reader.nodes, pods, dig(daemonset, "status", "desiredNumberScheduled") or 0, now)
    if states.owed or not all(pod.ready for pod in pods):
        events = Source("v1", "Event", ref.namespace, field_selector="type=Warning", keep=Event.of)
        heard: list[Event] | None = reader.if_allowed(lambda: reader.list(events))
        for event in heard or ():
            states.hear(event, now)
    edited, verified = _config(reader, daemonset)
    found = {name: state_of(states, progress, edited) for name, progress in sorted(states.by_node.items())}
    return {
        "name": ref.name,
        "namespace": ref.namespace,
        "strategy": ds.strategy(daemonset),
        "held": ds.is_held(daemonset),
        "drain_only": ds.is_drain_only(daemonset),
        "config_verified": verified,
        "current": [name for name, (state, _) in found.items() if state == "current"],
        "nodes": [
            {
                "node": name,
                "pod": next((pod.name for pod in states.by_node[name].pods.values()), None),
                "state": state,
                "reason": reader.secrets.fit_to_show(reason),
            }
            for name, (state, reason) in found.items()
            if state not in (None, "current")
        ],
    }


def _config(reader: Reader, daemonset: Json) -> tuple[list[Ref], bool]:
    """The inputs that changed since the pods started, and whether all of them could be checked."""
    recorded = recorded_inputs(daemonset)
    wanted = {*recorded, *(use.ref for use in uses(daemonset))}
    fingerprint = Fingerprint.read(daemonset, reader.key(Ref.of(daemonset)) if any(map(is_secret, recorded)) else None)
    inputs = reader.inputs(ref for ref in recorded if fingerprint.knows(ref) and reader.serves(ref))
    return fingerprint.changed(inputs), wanted <= inputs.keys()


def state_of(states: NodeStates, progress: NodeProgress, edited: list[Ref]) -> tuple[str | None, str]:
    if progress.state is NodeState.OUT or (progress.state is NodeState.VACANT and not states.owed):
        return None, ""
    if progress.state is NodeState.DOWN:
        return "unreachable", "the node is not Ready"
    if not progress.pods:
        return "missing", f"the node {states.trouble(progress).cause}"
    stale = states.stale_pods(progress)
    if progress.state is not NodeState.CURRENT and not any(pod.ready for pod in stale):
        return "unhealthy", states.trouble(progress).cause + (", and is of an old revision" if stale else "")
    if stale:
        return "stale", "its pod is of an old revision of the template"
    if edited:
        return "stale", f"{', '.join(map(str, edited))} changed after the last rollout"
    return "current", ""
