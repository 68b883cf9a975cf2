"""What the operator reads: progress lines, warnings and the failure message. Pure, and bounded."""

from __future__ import annotations

import heapq
from collections import Counter

from ..._kube.objects import Json, Ref
from ..._text import count, first_few
from ..workloads.daemonset.node_progress import NodeProgress, NodeState
from ..workloads.daemonset.node_states import NodeStates
from ..workloads.daemonset.pacing import Pacer
from .result import Outcome

_NAMES_SHOWN = 10


def warnings(outcome: Outcome, *, drain_only: bool) -> list[str]:
    ref, found = outcome.ref, []
    if pause := outcome.paused:
        waiting = count(len(outcome.having("stale")), "node")
        return [
            f"{ref} is paused, with its canary on {first_few(pause['nodes'])} and old pods on {waiting}. "
            "Run the task without `pause_after` to go on, or with `state: rolled_back` to call it off."
        ]
    if not outcome.rows:
        found.append(f"{ref} matches no node, so no pod of it runs.")
    for name, verb in (("skipped", "skipped"), ("failed", "failed on"), ("stale", "still runs an old pod on")):
        if group := outcome.having(name):
            example = next((row for row in group if "reason" in row), None)
            why = f" ({example['node']}: {example['reason']})" if example else ""
            if name == "stale" and drain_only:
                why += ". It is drain-only: set `drain`, or replace each pod with `nodes` while its node is drained"
            found.append(f"{ref} {verb} {count(len(group), 'node')}: {first_few([row['node'] for row in group])}{why}.")
    return found


def progress_line(ref: Ref, pacer: Pacer, now: float) -> tuple[str, str]:
    """A line, as the part that marks a change and the part that only counts seconds."""
    states = pacer.states
    total = states.size - states.count(NodeState.DOWN, NodeState.LEFT, NodeState.IGNORED)
    line = f"{ref.namespace}/{ref.name}: batch {pacer.number}/{pacer.total}, "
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
    return lead + (f"; {count(others, 'node')} more failed" if others else "")


def first_failures(states: NodeStates, most: int) -> list[NodeProgress]:
    failed = (states.by_node[name] for name in states.members[NodeState.FAILED])
    return heapq.nsmallest(most, failed, key=lambda progress: (progress.finished, progress.name))


def failure_message(headline: str, left: list[str], outcome: Outcome | None, look: str | None) -> str:
    """Line one stands alone. Then come the state left behind, the evidence and the next step."""
    lines = [headline, *left]
    if outcome and outcome.rows:
        counts = Counter(row["outcome"] for row in outcome.rows)
        lines.append(f"Nodes ({len(outcome.rows)}): {', '.join(f'{n} {name}' for name, n in counts.most_common())}.")
    if outcome and outcome.reasons:
        lines.append(f"Why it rolled: {'; '.join(outcome.reasons[:_NAMES_SHOWN])}.")
    if logged := next((row for row in outcome.rows if "log" in row), None) if outcome else None:
        lines += [f"Last log lines on {logged['node']}:", *(f"  {line}" for line in logged["log"].splitlines())]
    elif outcome and outcome.log:
        lines += ["Last log lines:", *(f"  {line}" for line in outcome.log.splitlines())]
    if look:
        lines.append(f"Look: {look}")
    return "\n".join(lines)


def unprompted_reasons(rows: list[Json]) -> list[str]:
    """For pods that were replaced although this run changed neither template nor config."""
    replaced = sum(row["outcome"] == "updated" for row in rows)
    return [f"{count(replaced, 'node')} had no healthy pod of the current revision"] if replaced else []
