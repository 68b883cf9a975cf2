"""Drains a node through the eviction API, and says why it could not."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from typing import NamedTuple

from .._errors import UpkeepError
from .._kube.client import ApiError, Client
from .._kube.objects import Json, Ref
from . import eviction
from .limits import Limits
from .pods import NAMES_SHOWN, few, must_be_evicted, name_of
from .reads import list_budgets, pods_on
from .waiting import REMINDER_SECONDS, LookClock
from .workloads.baseline import Before
from .workloads.model import Workload, is_ignored
from .workloads.reader import WorkloadReader
from .workloads.trouble import Trouble, Troubles, final_ones, warnings_reader

_LONGEST_PAUSE_SECONDS = 1.0


class Obstacle(NamedTuple):
    text: str
    is_last_ready: bool = False
    is_final: bool = False


class Drain:
    """Of the pods that are there when it starts: one that tolerates the cordon would come back for ever."""

    def __init__(
        self,
        client: Client,
        node: str,
        before: Mapping[Ref, Before],
        limits: Limits,
        turn: Callable[[], AbstractContextManager[object]],
    ) -> None:
        """While it has the `turn`, no other node's drain evicts, so two never count on each other's pod."""
        self._client, self._node, self._before, self._limits, self._turn = client, node, before, limits, turn
        self._reader, self._troubles = WorkloadReader(client), Troubles()
        self._uids: set[str] | None = None
        self.evicted: list[str] = []
        self._returned: list[str] = []

    @property
    def warning(self) -> str | None:
        pods = few(self._returned)
        return f"These pods tolerate the cordon, and came to {self._node} in its drain: {pods}." if pods else None

    def run(self, say: Callable[[str], None]) -> None:
        clock, pause, fewest = LookClock(), 0.1, (0, 0)
        progressed = reminded = 0.0
        while True:
            try:
                obstacles = self._step()
                clock.tick()
                if (state := (len(self.evicted), -len(obstacles))) != fewest:
                    fewest, progressed, pause = state, clock.now, 0.1
            except ApiError as error:
                obstacles = [Obstacle(error.message)]
                clock.tick(failed=True)
            if not obstacles:
                return
            is_stuck = clock.now - progressed > self._limits.wait_timeout
            is_late = clock.now > self._limits.drain_timeout if self._limits.drain_timeout else is_stuck
            if is_late or any(each.is_final or (each.is_last_ready and is_stuck) for each in obstacles):
                raise UpkeepError(self._failure(obstacles, clock.now))
            if clock.now - reminded > REMINDER_SECONDS:
                say(f"Waiting to drain {self._node}: {_listed(obstacles)}")
                reminded = clock.now
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _step(self) -> list[Obstacle]:
        """Evicts what it may, and returns why each pod is still there."""
        pods = [pod for pod in pods_on(self._client, self._node) if must_be_evicted(pod)]
        if self._uids is None:
            self._uids = {pod["metadata"]["uid"] for pod in pods}
        self._returned = [name_of(pod) for pod in pods if pod["metadata"]["uid"] not in self._uids]
        leaving: dict[Ref | None, list[Json]] = defaultdict(list)
        obstacles = []
        for pod in (pod for pod in pods if pod["metadata"]["uid"] in self._uids):
            if pod["metadata"].get("deletionTimestamp"):
                obstacles.append(Obstacle(f"pod {name_of(pod)} {eviction.termination_cause(pod)}"))
            else:
                leaving[self._reader.workload_of(pod)].append(pod)
        held = []
        for ref, own in leaving.items():
            held += self._evict_pods(None if ref and is_ignored(ref, self._limits.ignored_workloads) else ref, own)
        evicted = sum(map(len, leaving.values())) - len(held)
        return [*self._explain(held), *obstacles, *[Obstacle("an evicted pod is still terminating")] * evicted]

    def _evict_pods(self, ref: Ref | None, pods: list[Json]) -> list[tuple[Json, Workload | None, str | None]]:
        """Those that stay, each with its workload and the server's refusal, if there was one."""
        with self._turn():
            workload = self._reader.read(ref) if ref else None
            is_protected = workload and not self._is_unprotected(workload)
            kept = eviction.last_ready_pod(workload, pods) if workload and is_protected else None
            others = [pod for pod in pods if not kept or name_of(pod) != name_of(kept)]
            refusals = [(pod, workload, self._evict(pod)) for pod in others]
        return [*([(kept, workload, None)] if kept else []), *(each for each in refusals if each[2])]

    def _is_unprotected(self, workload: Workload) -> bool:
        before = self._before.get(workload.ref)
        return before.unprotected if before else workload.wanted <= 1

    def _evict(self, pod: Json) -> str | None:
        ref, options = Ref.of(pod), {"preconditions": {"uid": pod["metadata"]["uid"]}}
        metadata = {"name": ref.name, "namespace": ref.namespace}
        body = {"apiVersion": self._eviction_version, "kind": "Eviction", "metadata": metadata}
        self._client.before_write(ref)
        try:
            # Never sent twice: by then the workload's other pods may no longer be ready.
            path = f"{self._client.path(ref)}/eviction"
            self._client.transport.send("POST", path, body=body | {"deleteOptions": options}, patience=0)
        except ApiError as error:
            return None if error.status == 404 else error.detail
        self.evicted.append(name_of(pod))
        return None

    @cached_property
    def _eviction_version(self) -> str:
        resources = self._client.request("GET", "/api/v1", doing="list the kinds of v1")["resources"]
        return next(f"policy/{each['version']}" for each in resources if each["name"] == "pods/eviction")

    def _explain(self, held: list[tuple[Json, Workload | None, str | None]]) -> list[Obstacle]:
        budgets = list_budgets(self._client) if any(refusal for *_, refusal in held) else []
        warnings, troubles = warnings_reader(self._client), dict[Ref, Trouble]()
        for workload in {workload.ref: workload for _, workload, _ in held if workload}.values():
            if workload.ready < workload.wanted:
                ref = workload.ref
                troubles[ref] = self._troubles.of(
                    workload, workload.ready + 1, warnings(ref.namespace), time.monotonic()
                )
        final, obstacles = final_ones(troubles), []
        for pod, owner, refusal in held:
            cause = f"is the last ready pod of {owner and owner.ref}"
            cause = eviction.refusal_cause(pod, budgets, refusal) if refusal else cause
            why = f", and {troubles[owner.ref].text}" if owner and owner.ref in troubles else ""
            obstacles.append(
                Obstacle(f"pod {name_of(pod)} {cause}{why}", not refusal, bool(owner and owner.ref in final))
            )
        return sorted(obstacles, key=lambda each: not each.is_final)

    def _failure(self, obstacles: list[Obstacle], seconds: float) -> str:
        way_out = self._limits.to_wait_longer
        if any(each.is_last_ready for each in obstacles):
            way_out = f"{self._limits.to_ignore} to let it go down"
        return (
            f"{self._node} could not be drained in {seconds:.0f} s: {_listed(obstacles)}.\n"
            f"Nothing else was done to the node. Mend that, or {way_out}."
        )


def _listed(obstacles: list[Obstacle]) -> str:
    more = [f"{len(obstacles) - NAMES_SHOWN} more pods remain"] if len(obstacles) > NAMES_SHOWN else []
    return "; ".join(dict.fromkeys([*(each.text for each in obstacles[:NAMES_SHOWN]), *more]))
