"""One row for each node: for a rollout's result, and for k8s_daemonset_info."""

from __future__ import annotations

from ..._kube.objects import Json
from ..workloads.daemonset.node_progress import NodeProgress, NodeState
from ..workloads.daemonset.node_states import NodeStates
from ..workloads.daemonset.snapshot import Snapshot
from .goal import Watched


def rows(states: NodeStates, *, foretold: bool = False) -> list[Json]:
    """`foretold` gives what a run would do, for check mode."""
    omitted = (NodeState.OUT,) if states.owed or foretold else (NodeState.OUT, NodeState.VACANT)
    by_node = (progress for _, progress in sorted(states.by_node.items()) if progress.state not in omitted)
    return [row(states, progress, foretold=foretold) for progress in by_node]


def row(states: NodeStates, progress: NodeProgress, *, foretold: bool = False) -> Json:
    outcome, reason = _outcome(states, progress, foretold)
    result: Json = {"node": progress.name, "outcome": outcome, "seconds": progress.seconds}
    return {**result, "reason": reason} if reason else result


def _outcome(states: NodeStates, progress: NodeProgress, foretold: bool) -> tuple[str, str | None]:
    state = progress.state
    if progress.failure:
        return "failed", progress.failure.cause
    if state is NodeState.CURRENT:
        return "updated" if progress.touched else "unchanged", None
    if state is NodeState.DOWN:
        return "skipped", "the node is not Ready"
    if state is NodeState.STRANDED:
        return "stale", "a taint keeps new pods off the node, so its pod would have no successor"
    if state is NodeState.LEFT:
        return "stale", None
    if state in (NodeState.OLD, NodeState.BROKEN):
        return "updated" if foretold else "stale", None
    if foretold and state is NodeState.VACANT:
        return "updated", None
    return "skipped", states.trouble(progress).cause


def after_run(states: NodeStates, watched: Watched) -> list[Json]:
    """A node that failed keeps saying why, also once a rollback has given it a good pod."""
    by_node = {each["node"]: each for each in rows(states)}
    for name in by_node.keys() & watched.seconds.keys():
        by_node[name]["seconds"] = watched.seconds[name]
        if states.by_node[name].state in (NodeState.CHANGING, NodeState.VACANT) and not watched.finished:
            trouble = watched.troubles.get(name) or by_node[name]["reason"]
            by_node[name].update(outcome="failed", reason=f"was still under way when the rollout stopped: {trouble}")
    by_node.update(watched.failures)
    for name in by_node.keys() & watched.evicted.keys():
        by_node[name] = {**by_node[name], "evicted": watched.evicted[name]}
    return [by_node[name] for name in sorted(by_node)]


def as_restored(found: list[Json]) -> list[Json]:
    return [{**each, "outcome": "restored"} if each["outcome"] == "updated" else each for each in found]


def condition(snapshot: Snapshot, states: NodeStates, progress: NodeProgress) -> tuple[str | None, str]:
    """What a node runs, in the words of k8s_daemonset_info, and why that is not current."""
    if progress.state is NodeState.OUT or (progress.state is NodeState.VACANT and not states.owed):
        return None, ""
    if progress.state is NodeState.DOWN:
        return "unreachable", "the node is not Ready"
    if not progress.pods:
        return "missing", f"the node {states.trouble(progress).cause}"
    stale = states.stale_pods(progress)
    is_old = not all(map(states.goal.is_template_of, stale))
    if progress.state is not NodeState.CURRENT and not any(pod.ready for pod in stale):
        return "unhealthy", states.trouble(progress).cause + (", and is of an old revision" if is_old else "")
    if is_old:
        return "stale", "its pod is of an old revision of the template"
    if lacking := [str(ref) for pod in stale for ref in snapshot.lacking(pod)]:
        return "stale", f"{', '.join(dict.fromkeys(lacking))} changed after the last rollout"
    if any(pod.stale_config for pod in stale):
        return "stale", "its pod may have started with config that was then taken back"
    return ("stale", "its pod has not been restarted") if stale else ("current", "")
