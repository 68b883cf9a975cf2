"""The one judgement that rollouts, rollbacks, k8s_daemonset_info and the report share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..._kube.last_writer import someone_else
from ..._kube.objects import Json, Ref, differences
from ..journal.entry import Entry
from ..workloads.consumed import ConsumedConfig
from ..workloads.fingerprint import Objects
from .goal import TaskGoal
from .kinds import WorkloadVerdict, verdict_on


@dataclass(frozen=True)
class LastRead:
    workloads: Mapping[Ref, ConsumedConfig]
    others: Objects = field(default_factory=dict)

    @property
    def lives(self) -> Objects:
        return {**self.others, **{ref: snapshot.live for ref, snapshot in self.workloads.items()}}


@dataclass(frozen=True)
class Verdict:
    read: LastRead
    workloads: Mapping[Ref, WorkloadVerdict]
    objections: Mapping[Ref, str]  # why an object is not as the goal wants it
    is_rollback: bool

    @property
    def ok(self) -> bool:
        return not (self.objections or self.is_rollback)

    @property
    def rolled_back(self) -> bool:
        return self.is_rollback and not self.objections

    @property
    def left(self) -> list[str]:
        """Sentences on the state that a failure leaves."""
        return [sentence for each in self.workloads.values() if (sentence := each.left)]


def judge(read: LastRead, journal: Mapping[Ref, Entry], goal: TaskGoal) -> Verdict:
    lives = read.lives
    restored = {ref for ref, entry in journal.items() if goal.is_rollback and entry.is_restored(lives[ref])}
    workloads = {
        ref: verdict_on(ref, read.workloads[ref], wanted, is_restored=ref in restored)
        for ref, wanted in goal.workloads.items()
    }
    if goal.is_rollback:
        objections = dict(_not_back(lives, journal, workloads))
        for ref in (ref for ref in goal.present if ref in workloads and workloads[ref].unfinished):
            objections[ref] = f"{ref} had been deleted, so it has no old state, and it is left as it is"
    else:
        objections = dict(_not_rolled_out(lives, goal.config, workloads))
    objections.update({ref: f"someone else deleted {ref} during the rollout" for ref in goal.present if not lives[ref]})
    objections.update({ref: f"{ref} is still there" for ref in goal.absent if lives[ref] and ref not in objections})
    return Verdict(read, workloads, objections, goal.is_rollback)


def _not_rolled_out(
    lives: Objects, config: Mapping[Ref, Json], workloads: Mapping[Ref, WorkloadVerdict]
) -> Iterator[tuple[Ref, str]]:
    for ref, declared in config.items():
        if any(True for _ in differences(declared, lives[ref])):
            yield ref, f"{someone_else(lives[ref], 'data')} overwrote {ref} during the rollout"
    for ref, verdict in workloads.items():
        if edit := verdict.outside_edit:
            yield ref, f"{edit} during the rollout"
        elif verdict.unfinished:
            yield ref, verdict.unfinished


def _not_back(
    lives: Objects, journal: Mapping[Ref, Entry], workloads: Mapping[Ref, WorkloadVerdict]
) -> Iterator[tuple[Ref, str]]:
    for ref, entry in journal.items():
        if not entry.is_ours(lives[ref]):
            yield ref, entry.changed_by_others(lives[ref])
        elif entry.before and not entry.is_restored(lives[ref]):
            yield ref, f"{ref} is not as it was"
    for ref, verdict in workloads.items():
        is_as_it_was = ref not in journal or journal[ref].is_restored(lives[ref])
        if is_as_it_was and verdict.is_restoring and verdict.unfinished:
            yield ref, f"the old pods of {ref} are not back: {verdict.unfinished}"
