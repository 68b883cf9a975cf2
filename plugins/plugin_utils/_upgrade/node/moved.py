"""How ready the workloads have been in this run."""

from __future__ import annotations

from collections.abc import Iterable

from ....module_utils._maintenance.workloads.baseline import Baseline, Before, highest
from ....module_utils._maintenance.workloads.model import Workload
from ..run_state import RunState


def note_start(state: RunState, workloads: Iterable[Workload]) -> None:
    with state.edit("start") as stored:
        for each in workloads:
            stored.setdefault(str(each.ref), {"ready": each.ready, "generation": each.generation})


def at_start(state: RunState, workloads: Iterable[Workload]) -> Baseline:
    """What has broken since the run began may be its doing, unless someone has changed that workload."""
    stored = state.read("start")
    known = ((each, stored.get(str(each.ref))) for each in workloads)
    return Baseline(
        {each.ref: Before(then["ready"]) for each, then in known if then and then["generation"] == each.generation}
    )


def so_far(state: RunState) -> Baseline:
    """What this run has moved, and seen come back."""
    text = state.read("moved").get("baseline")
    return Baseline.parse(text) if text else Baseline()


def note(state: RunState, baseline: Baseline) -> None:
    with state.edit("moved") as stored:
        earlier = Baseline.parse(stored["baseline"]) if stored else None
        stored["baseline"] = Baseline(highest([earlier, baseline])).text()
