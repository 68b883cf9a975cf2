"""The revisions of a release. Pure."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref

REVISIONS_KEPT = 10


class Revision(NamedTuple):
    number: int
    time: str
    returned_to: int | None  # the revision that this one repeats, if a rollback made it
    parts: list[str]  # the suffixes of the Secrets that hold its objects


class Recorded(NamedTuple):
    """One object of a revision."""

    manifest: Json
    accepted: dict[str, str]  # where the server stored something else: a digest of that, by field


@dataclass
class History:
    release: Ref
    revisions: list[Revision] = field(default_factory=list)  # the oldest first
    objects: dict[Ref, Recorded] = field(default_factory=dict)  # of the last revision
    dropped: list[Ref] = field(default_factory=list)  # what earlier ones had, until it is pruned
    jobs: dict[str, str] = field(default_factory=dict)  # their fingerprints, which must outlast a TTL

    @property
    def number(self) -> int | None:
        return self.revisions[-1].number if self.revisions else None

    @property
    def next_number(self) -> int:
        return (self.number or 0) + 1

    @property
    def manifests(self) -> dict[Ref, Json]:
        return {ref: each.manifest for ref, each in self.objects.items()}

    def to_return_to(self, number: int | None) -> Revision:
        """By default the one before the last. If the last is a rollback, that is done already."""
        if not self.revisions:
            raise UpkeepError(f"Cannot roll back {self.release}: no revision of it is on record.")
        last = self.revisions[-1]
        if number is None and last.number == 1:
            raise UpkeepError(f"Cannot roll back {self.release}: it has only revision 1. Use `state: absent`.")
        if number is None:
            return last if last.returned_to else self.revisions[-2]
        if found := next((each for each in self.revisions if each.number == number), None):
            return found
        kept = ", ".join(str(each.number) for each in self.revisions)
        raise UpkeepError(f"{self.release} has no revision {number}. These exist: {kept}.")
