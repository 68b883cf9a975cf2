"""Waits until workloads are as ready as before."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping

from ..._errors import UpkeepError
from ..._kube.client import Client
from ..._kube.objects import Ref
from ..limits import Limits
from ..pods import NAMES_SHOWN
from ..waiting import NotHealthyError, wait_until_healthy
from .baseline import Before
from .model import is_ignored
from .reader import WorkloadReader
from .trouble import Troubles, final_ones, warnings_reader


class Recovery:
    def __init__(self, client: Client, before: Mapping[Ref, Before], limits: Limits) -> None:
        self._client, self._reader, self._troubles = client, WorkloadReader(client), Troubles()
        self._before = {ref: each for ref, each in before.items() if not is_ignored(ref, limits.ignored_workloads)}
        self._patience, self._to_ignore = limits.wait_timeout, limits.to_ignore
        self._short: dict[Ref, int] = {}  # how many ready pods each lacked at the last look
        self._final: list[str] = []

    def wait(self, say: Callable[[str], None]) -> None:
        def look() -> list[str]:
            lacking = self.lacking()
            if self._final:
                raise UpkeepError(_message("A workload cannot start again.", self._final, self._to_ignore))
            return lacking

        try:
            wait_until_healthy(
                look, None, say, patience=self._patience, pause=1, distance=lambda _: sum(self._short.values())
            )
        except NotHealthyError as error:
            lead = f"Workloads are not as ready as before, after {self._patience:g} s without progress."
            raise UpkeepError(_message(lead, error.lacking, self._to_ignore)) from None

    def lacking(self) -> list[str]:
        """Follows those that were short. Only a read of all of them can find nothing lacking."""
        return (self._look(list(self._short)) if self._short else []) or self._look(list(self._before))

    def _look(self, refs: list[Ref]) -> list[str]:
        warnings, short, troubles, lines = warnings_reader(self._client), {}, {}, {}
        for workload in map(self._reader.read, refs):
            ref, needed = workload.ref, self._before[workload.ref].needed(workload)
            if workload.ready < needed:
                short[ref] = needed - workload.ready
                troubles[ref] = self._troubles.of(workload, needed, warnings(ref.namespace), time.monotonic())
                lines[ref] = f"{ref} has {workload.ready} of {needed} pods ready: {troubles[ref].text}"
        self._short, self._final = short, [lines[ref] for ref in final_ones(troubles)]
        return list(lines.values())


def _message(lead: str, lines: list[str], way_out: str) -> str:
    more = [f"{len(lines) - NAMES_SHOWN} more workloads lack pods"] if len(lines) > NAMES_SHOWN else []
    first, *rest = lines[:NAMES_SHOWN] + more
    return "\n".join([f"{lead} {first}.", *(f"{line}." for line in rest), f"Put that right, or {way_out}."])
