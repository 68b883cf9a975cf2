"""Reads the cluster anew at the end of a run, and has it judged."""

from __future__ import annotations

from collections.abc import Mapping

from .._kube.objects import Ref
from .context import Context
from .journal.entry import Entry
from .output.result import Outcome
from .verdict.goal import TaskGoal
from .verdict.judge import LastRead, Verdict, judge


def conclude(context: Context, goal: TaskGoal, journal: Mapping[Ref, Entry]) -> Verdict:
    """Also gives the result its outcomes."""
    reader = context.reader
    reader.forget_lists()
    workloads = {ref: reader.workload(ref, each.inputs) for ref, each in goal.workloads.items()}
    others = {ref: obj for snapshot in workloads.values() for ref, obj in snapshot.inputs.items()}
    wanted = {*journal, *goal.config, *goal.present, *goal.absent}
    others.update({ref: reader.get(ref) for ref in wanted - {*others, *workloads}})
    verdict = judge(LastRead(workloads, others), journal, goal)
    for ref, each in verdict.workloads.items():
        each.fill(context.outcomes.setdefault(ref, Outcome(ref, [])))
    return verdict
