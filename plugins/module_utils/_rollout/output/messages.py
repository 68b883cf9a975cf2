"""What the operator reads: result rows, progress lines, warnings and the failure message. Pure, and bounded."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from ..._kube.objects import Json, Ref
from ..._text import first_few
from ..workloads.daemonset.node_states import NodeProgress, NodeState, NodeStates
from ..workloads.daemonset.pacing import Pacer

_NAMES_SHOWN = 10


@dataclass
class Outcome:
    """One entry of the result's `daemonsets`."""

    ref: Ref
    reasons: list[str]
    rows: list[Json] = field(default_factory=list)
    culprits: Collection[str] = ()  # the nodes that failed, without those that were merely under way at the time

    def result(self) -> Json:
        return {"name": self.ref.name, "namespace": self.ref.namespace, "reasons": self.reasons, "nodes": self.rows}

    def having(self, outcome: str) -> list[Json]:
        return [row for row in self.rows if row["outcome"] == outcome]


def rows(states: NodeStates, *, foretold: bool = False, aborted: bool = False) -> list[Json]:
    """`foretold` gives what a run would do, for check mode."""
    omitted = (NodeState.OUT,) if states.owed or foretold else (NodeState.OUT, NodeState.VACANT)
    by_node = (progress for _, progress in sorted(states.by_node.items()) if progress.state not in omitted)
    return [_row(states, progress, foretold, aborted) for progress in by_node]


def _row(states: NodeStates, progress: NodeProgress, foretold: bool, aborted: bool) -> Json:
    outcome, reason = _outcome(states, progress, foretold, aborted)
    seconds = round(max(0.0, progress.finished - progress.started), 1) if progress.touched else 0
    row: Json = {"node": progress.name, "outcome": outcome, "seconds": seconds}
    return {**row, "reason": reason} if reason else row


def _outcome(states: NodeStates, progress: NodeProgress, foretold: bool, aborted: bool) -> tuple[str, str | None]:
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
    if aborted and progress.touched:
        return "failed", f"was still under way when the rollout stopped: {states.trouble(progress).cause}"
    return "skipped", states.trouble(progress).cause


def restored(outcome: Outcome, undone: list[Json]) -> list[Json]:
    """The rows after a rollback. A node that failed keeps saying why."""
    merged = {row["node"]: {**row, "outcome": "restored"} if row["outcome"] == "updated" else row for row in undone}
    merged.update({row["node"]: row for row in outcome.rows if row["node"] in outcome.culprits})
    return [merged[name] for name in sorted(merged)]


def warnings(outcome: Outcome, *, drain_only: bool) -> list[str]:
    ref, found = outcome.ref, []
    if not outcome.rows:
        found.append(f"{ref} matches no node, so no pod of it runs.")
    for name, verb in (("skipped", "skipped"), ("failed", "failed on"), ("stale", "still runs an old pod on")):
        if group := outcome.having(name):
            example = next((row for row in group if "reason" in row), None)
            why = f" ({example['node']}: {example['reason']})" if example else ""
            if name == "stale" and drain_only:
                why += ". It is drain-only: replace each pod with `nodes` while its node is drained"
            found.append(f"{ref} {verb} {_nodes(len(group))}: {first_few([row['node'] for row in group])}{why}.")
    return found


def progress_line(ref: Ref, pacer: Pacer, now: float) -> tuple[str, str]:
    """A line, as the part that marks a change and the part that only counts seconds."""
    states = pacer.states
    total = states.size - states.count(NodeState.DOWN, NodeState.LEFT, NodeState.IGNORED)
    line = f"{ref.namespace}/{ref.name}: batch {pacer.batch}/{len(pacer.batches)}, "
    line += f"{states.count(NodeState.CURRENT)}/{total} nodes"
    if pacer.soak_until is not None:
        return f"{line}, soaking", f" ({max(0.0, pacer.soak_until - now):.0f} s left)"
    waiting = states.members[NodeState.CHANGING] or pacer.awaited or states.members[NodeState.VACANT]
    if pacer.done or not waiting:
        return line, ""
    progress = min((states.by_node[name] for name in waiting), key=lambda progress: (progress.started, progress.name))
    return f"{line}, waiting for {progress.name} ({_state(states, progress)}", f", {now - progress.started:.0f} s)"


def _state(states: NodeStates, progress: NodeProgress) -> str:
    pod = states.new_pod(progress)
    if pod is None:
        return "Terminating" if progress.pods else "no pod yet"
    return pod.symptom.reason if pod.symptom else "Ready" if pod.ready else "not Ready"


def failure_cause(pacer: Pacer) -> str:
    failed = first_failures(pacer.states, 1)
    if pacer.cause or not failed:
        return pacer.cause or "its controller is not making progress"
    others = pacer.states.count(NodeState.FAILED) - 1
    cause = failed[0].failure.cause if failed[0].failure else ""
    lead = f"on {failed[0].name}, {cause}" if cause.startswith("pod ") else f"node {failed[0].name} {cause}"
    return lead + (f"; {_nodes(others)} more failed" if others else "")


def first_failures(states: NodeStates, most: int) -> list[NodeProgress]:
    failed = (states.by_node[name] for name in states.members[NodeState.FAILED])
    return heapq.nsmallest(most, failed, key=lambda progress: (progress.finished, progress.name))


def failure_message(headline: str, aftermath: list[str], outcome: Outcome | None, look: str | None) -> str:
    """Line one stands alone. Then come the state left behind, the evidence and the next step."""
    lines = [headline, *aftermath]
    if outcome and outcome.rows:
        counts = Counter(row["outcome"] for row in outcome.rows)
        lines.append(f"Nodes ({len(outcome.rows)}): {', '.join(f'{n} {name}' for name, n in counts.most_common())}.")
    if outcome and outcome.reasons:
        lines.append(f"Why it rolled: {'; '.join(outcome.reasons[:_NAMES_SHOWN])}.")
    if logged := next((row for row in outcome.rows if "log" in row), None) if outcome else None:
        lines += [f"Last log lines on {logged['node']}:", *(f"  {line}" for line in logged["log"].splitlines())]
    if look:
        lines.append(f"Look: {look}")
    return "\n".join(lines)


def _nodes(count: int) -> str:
    return f"{count} node" if count == 1 else f"{count} nodes"


def unprompted_reasons(rows: list[Json]) -> list[str]:
    """For pods that were replaced although this run changed neither template nor config."""
    replaced = sum(row["outcome"] == "updated" for row in rows)
    return [f"{_nodes(replaced)} had no healthy pod of the current revision"] if replaced else []
