"""A DaemonSet's journal, and the states that it can be in. Pure."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from ..._kube.objects import Ref
from .entry import Entry


class State(str, Enum):
    PENDING = "pending"  # under way, killed, or failed and not undone
    FINISHED = "finished"
    UNDONE = "undone"


@dataclass
class Journal:
    daemonset: Ref
    state: State
    started: str  # names the run; another controller's clock may have made it, so it gives no order
    peers: list[str]  # the other DaemonSets of the same task
    entries: dict[Ref, Entry] = field(default_factory=dict)
    # Both are None in a journal of release 0.1.0.
    pods: dict[str, int] | None = None  # the ready pods of before the rollout, by UID, with their restarts
    left_alone: dict[str, str] | None = None  # the peers that this run did not change, with their journals' `started`
    parts: list[str] = field(default_factory=list)  # suffixes of further Secrets
    resource_version: int = 0

    @property
    def entry(self) -> Entry:
        return self.entries[self.daemonset]
