"""Reads the cluster anew at the end of a run, and has it judged."""

from __future__ import annotations

from collections.abc import Mapping

from .._kube.objects import Ref
from .context import Context
from .journal.entry import Entry
from .verdict.goal import TaskGoal
from .verdict.judge import LastRead, Verdict, judge


def conclude(context: Context, goal: TaskGoal, journal: Mapping[Ref, Entry]) -> Verdict:
    """Also gives the result its rows."""
    reader = context.reader
    reader.forget_nodes()
    daemonsets = {ref: reader.snapshot(reader.get(ref), each.inputs) for ref, each in goal.daemonsets.items()}
    config = {ref: obj for snapshot in daemonsets.values() for ref, obj in snapshot.inputs.items()}
    config.update({ref: reader.get(ref) for ref in {*journal, *goal.config} - {*config, *daemonsets}})
    verdict = judge(LastRead(daemonsets, config), journal, goal)
    for ref, each in verdict.daemonsets.items():
        context.outcomes[ref].rows = each.rows
    return verdict
