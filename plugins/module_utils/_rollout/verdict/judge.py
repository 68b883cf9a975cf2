"""The one judgement that rollouts, rollbacks, k8s_daemonset_info and the report share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..._kube.last_writer import someone_else
from ..._kube.objects import Json, Ref, differences
from ..journal.entry import Entry
from ..workloads.daemonset.snapshot import Snapshot
from ..workloads.fingerprint import Objects
from .daemonset import DaemonSetVerdict
from .goal import TaskGoal


@dataclass(frozen=True)
class LastRead:
    daemonsets: Mapping[Ref, Snapshot]
    config: Objects = field(default_factory=dict)

    @property
    def lives(self) -> Objects:
        return {**self.config, **{ref: snapshot.live for ref, snapshot in self.daemonsets.items()}}


@dataclass(frozen=True)
class Verdict:
    read: LastRead
    daemonsets: Mapping[Ref, DaemonSetVerdict]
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
        return [sentence for each in self.daemonsets.values() if (sentence := each.left)]


def judge(read: LastRead, journal: Mapping[Ref, Entry], goal: TaskGoal) -> Verdict:
    lives = read.lives
    restored = {ref for ref, entry in journal.items() if goal.is_rollback and entry.is_restored(lives[ref])}
    daemonsets = {
        ref: DaemonSetVerdict(ref, read.daemonsets[ref], wanted, ref in restored)
        for ref, wanted in goal.daemonsets.items()
    }
    if goal.is_rollback:
        objections = dict(_not_back(lives, journal, daemonsets))
    else:
        objections = dict(_not_rolled_out(lives, goal.config, daemonsets))
    return Verdict(read, daemonsets, objections, goal.is_rollback)


def _not_rolled_out(
    lives: Objects, config: Mapping[Ref, Json], daemonsets: Mapping[Ref, DaemonSetVerdict]
) -> Iterator[tuple[Ref, str]]:
    for ref, declared in config.items():
        if any(True for _ in differences(declared, lives[ref])):
            yield ref, f"{someone_else(lives[ref], 'data')} overwrote {ref} during the rollout"
    for ref, verdict in daemonsets.items():
        if edit := verdict.outside_edit:
            yield ref, f"{edit} during the rollout"
        elif verdict.unfinished:
            yield ref, verdict.unfinished


def _not_back(
    lives: Objects, journal: Mapping[Ref, Entry], daemonsets: Mapping[Ref, DaemonSetVerdict]
) -> Iterator[tuple[Ref, str]]:
    for ref, entry in journal.items():
        verdict = daemonsets.get(ref)
        if not entry.is_ours(lives[ref]):
            yield ref, entry.changed_by_others(lives[ref])
        elif entry.before is None:
            continue
        elif not entry.is_restored(lives[ref]):
            yield ref, f"{ref} is not as it was"
        elif verdict and verdict.goal.pods.proved and verdict.unfinished:
            yield ref, f"the old pods of {ref} are not back: {verdict.unfinished}"
