"""Tries checks until they hold, and says what they found."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from .._errors import UpkeepError
from .._kube.objects import Json
from .check import Check, Sample, Scope, Surroundings

_PAUSE_SECONDS = 1.0
_REMINDER_SECONDS = 25.0
_SAMPLES_KEPT = 20


class Result(NamedTuple):
    check: Check
    samples: list[Sample]

    @property
    def failed(self) -> list[Sample]:
        return [sample for sample in self.samples if not sample.holds]

    @property
    def cause(self) -> str:
        """Of one that failed."""
        first, *others = self.failed
        more = f"; {len(others)} more failed" if others else ""
        return f"{self.cause_for(first)}{more}"

    def cause_for(self, sample: Sample) -> str:
        check, then = self.check, sample.last_try and f"; the last try gave {sample.last_try}"
        return f'check "{check.name}" does not hold: {sample.subject} gave {sample.value}; wanted {check.bound}{then}'

    def record(self, subject: str, batch: int | None) -> Json:
        """For a task's result and the report."""
        kept = sorted(self.samples, key=lambda sample: sample.holds)[:_SAMPLES_KEPT]
        return {
            "name": self.check.name,
            "kind": self.check.kind,
            "of": subject,
            "batch": batch,
            "passed": not self.failed,
            "bound": self.check.bound,
            "count": len(self.samples),
            "samples": [{"subject": each.subject, "value": each.value, "passed": each.holds} for each in kept],
        }


def verify(checks: Iterable[Check], surroundings: Surroundings, namespaces: Sequence[str] = ()) -> None:
    """Before any change."""
    for check in checks:
        try:
            check.verify(surroundings, namespaces)
        except UpkeepError as error:
            raise UpkeepError(f'The check "{check.name}" cannot be made: {error.message}') from None


def run(
    checks: Iterable[Check], surroundings: Surroundings, scope: Scope, say: Callable[[str], None]
) -> Iterator[Result]:
    """Up to the first that fails."""
    for check in checks:
        yield (result := _until_it_holds(check, surroundings, scope, say))
        if result.failed:
            return


def _until_it_holds(check: Check, surroundings: Surroundings, scope: Scope, say: Callable[[str], None]) -> Result:
    deadline, result, remind_at = time.monotonic() + check.timeout, Result(check, []), 0.0
    while True:
        surroundings.guard()
        result = Result(check, check.samples(surroundings, scope, deadline, result.samples))
        if not result.failed or time.monotonic() + _PAUSE_SECONDS > deadline:
            return result
        if time.monotonic() > remind_at:
            remind_at = time.monotonic() + _REMINDER_SECONDS
            say(f"{result.cause} ({deadline - time.monotonic():.0f} s left)")
        time.sleep(_PAUSE_SECONDS)
