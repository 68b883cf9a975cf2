"""A rollout's watch events, fed one at a time to the engine's pure core, with no server."""

import gc
import statistics
import time
import tracemalloc
from collections import deque

from ansible_collections.upkeep.cluster.plugins.module_utils._pods.pod import Node, Pod
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.options import Amount, Pace
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.verdict import rows
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset.node_progress import Goal
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset.node_states import NodeStates
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset.pacing import Pacer

from .. import objects
from ..contenders import Sample
from ..table import Line, describe, ratios, times
from .rollouts import agent, limit

POD_SPEC = agent("agent:2")["spec"]["template"]["spec"]
_PLAYS = 10


def _pod(node, revision, ready=True, **metadata):
    name = f"{node}-{revision}"
    metadata |= {"name": name, "uid": name, "labels": {"controller-revision-hash": revision}}
    metadata["ownerReferences"] = [{"kind": "DaemonSet", "uid": "agent", "controller": True}]
    pod = {"metadata": metadata, "spec": {**POD_SPEC, "nodeName": node}}
    return {**pod, "status": objects.pod_status(pod) if ready else {"phase": "Pending"}}


def _replacement(node):
    """What a watch shows after a node's pod is deleted: each state, and whether the pod is then gone."""
    leaving = _pod(node, "old", deletionTimestamp=objects.now(), deletionGracePeriodSeconds=1)
    return [(leaving, False), (leaving, True), (_pod(node, "new", ready=False), False), (_pod(node, "new"), False)]


def record(size):
    """The nodes, their old pods, and the events of each pod's replacement."""
    names = [f"node-{number:05}" for number in range(size)]
    return (
        [objects.node(name, "a") for name in names],
        [_pod(name, "old") for name in names],
        {name: _replacement(name) for name in names},
    )


def play(nodes, pods, replacements):
    goal = Goal("agent", "new", POD_SPEC)
    states = NodeStates(goal, map(Node.of, nodes), map(Pod.of, pods), desired=len(nodes), now=0)
    tenth = Amount.parse("10%", "batches")
    pace = Pace(batches=(Amount.parse(1, "batches"), tenth, Amount.parse("100%", "batches")), soak=0)
    pacer = Pacer(states, pace, tenth)
    pending, now = deque(), 0
    while True:
        pending.extend(deque(replacements[pod.node]) for pod in pacer.step(now))
        if not pending:
            return pacer.done and rows.rows(states)
        assert len(pending) <= limit(len(nodes))
        events = pending.popleft()
        pod, gone = events.popleft()
        now += 0.001
        states.see_pod(Pod.of(pod), gone, now)
        if events:
            pending.append(events)


def _seconds(recording):
    start = time.process_time()
    played = play(*recording)
    seconds = time.process_time() - start
    assert played and [row["outcome"] for row in played] == ["updated"] * len(recording[0])
    return seconds


def _mebibytes(recording):
    """Tracing slows the code, so memory has a pass of its own."""
    tracemalloc.start()
    play(*recording)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def _samples(*sizes):
    """One play is shorter than the swings in a shared core's pace, so the sizes take turns and each gets its mean."""
    recordings = [record(size) for size in sizes]
    gc.collect()
    gc.freeze()  # In a real rollout the collector has no recording to walk through.
    turns = [[_seconds(each) for each in recordings] for _ in range(_PLAYS)]
    gc.unfreeze()
    means = map(statistics.mean, zip(*turns, strict=True))
    return [Sample(seconds, _mebibytes(each)) for seconds, each in zip(means, recordings, strict=True)]


def replay(lab):
    lab.close()
    small, large = zip(*(_samples(500, 5000) for _ in range(lab.repeats)), strict=True)
    yield Line(
        "5,000 nodes, replayed into the pure core",
        f"CPU {describe(large)}",
        f"500 nodes: {describe(small)}",
        f"{times(large, small)} the CPU, {times(large, small, 'mebibytes')} the memory",
        "At most 12 x each",
        max(ratios(large, small) + ratios(large, small, "mebibytes")) <= 12,
    )
