"""The journal of a DaemonSet or of a release, and the states that it can be in. Pure."""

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
class Attempt:
    """What the journal of a release adds."""

    base: int | None  # the revision on record when it began. With a later one on record, it has succeeded
    is_revision: bool  # unlike a restart, or a repair of drift
    is_install: bool
    hooks: str | None  # "install" or "upgrade"
    returns_to: int | None
    staying: list[str]  # what it wrote and never takes back
    paused: str | None = None  # a digest of the manifests that it has paused with


@dataclass
class Journal:
    owner: Ref  # a DaemonSet or a release
    state: State
    started: str  # names the run; another controller's clock may have made it, so it gives no order
    peers: list[str]  # the other DaemonSets of the same task
    entries: dict[Ref, Entry] = field(default_factory=dict)
    # Both are None in a journal of release 0.1.0.
    pods: dict[str, int] | None = None  # the ready pods of before the rollout, by UID, with their restarts
    left_alone: dict[str, str] | None = None  # the peers that this run did not change, with their journals' `started`
    parts: list[str] = field(default_factory=list)  # suffixes of further Secrets
    resource_version: int = 0
    attempt: Attempt | None = None

    @property
    def entry(self) -> Entry:
        """Of a DaemonSet's journal."""
        return self.entries[self.owner]

    def attempt_since(self, revision: int | None) -> Attempt | None:
        """Of a release's journal, given the last revision on record. None if it has succeeded."""
        return self.attempt if self.attempt and self.attempt.base == revision else None
