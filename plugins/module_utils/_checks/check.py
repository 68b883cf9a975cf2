"""What every kind of check is given, and what it answers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from .._kube.client import Client

_QUOTED_CHARACTERS = 200


class Target(NamedTuple):
    """A pod that an `http` check asks."""

    namespace: str
    name: str
    node: str


class Scope(NamedTuple):
    """What has been replaced so far."""

    nodes: Sequence[str] = ()
    pods: Sequence[str] = ()
    targets: Sequence[Target] = ()


class Sample(NamedTuple):
    """One pod's, series' or program's answer."""

    subject: str
    value: str
    holds: bool
    node: str | None = None
    last_try: str = ""  # what a later try gave, if the deadline cut that short

    def followed_by(self, last_try: str) -> Sample:
        """This answer names the cause, which a try that only ran out of time must not hide."""
        return self._replace(last_try=last_try)


class Surroundings(NamedTuple):
    client: Client
    environment: Mapping[str, str]
    guard: Callable[[], None] = lambda: None  # raises once the run must stop
    strike: Callable[[str], str] = lambda text: text  # takes Secret values out

    def quoted(self, text: str, *, end: bool = False) -> str:
        """On one line, and cut only when no value is left that the cut could hide."""
        line = " ".join(self.strike(text).split())
        if len(line) <= _QUOTED_CHARACTERS:
            return line
        return f"...{line[-_QUOTED_CHARACTERS:]}" if end else f"{line[:_QUOTED_CHARACTERS]}..."


@dataclass(frozen=True)
class Check:
    kind: ClassVar[str]
    name: str
    timeout: float

    @property
    def bound(self) -> str:
        """What must hold, in words that read on from "wanted"."""
        raise NotImplementedError

    def verify(self, surroundings: Surroundings, namespaces: Sequence[str]) -> None:
        """Raises UpkeepError if it could never be made. `namespaces` are those of the pods to come."""
        raise NotImplementedError

    def samples(
        self, surroundings: Surroundings, scope: Scope, deadline: float, last: Sequence[Sample]
    ) -> list[Sample]:
        """One try, which ends by the monotonic `deadline`. It holds if all of them do, so it is never empty."""
        raise NotImplementedError
