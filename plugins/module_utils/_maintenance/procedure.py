"""Node maintenance within one process: cordon and drain, and after the work, uncordon and wait."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext, suppress

from .._errors import UpkeepError
from .._kube.client import Client
from .._kube.objects import Json, Ref
from . import marks, readiness
from .drain import Drain
from .limits import Limits
from .pods import few, is_serving
from .reads import pods_on
from .taints import taint_only
from .waiting import wait_until_healthy
from .workloads.baseline import Baseline, highest, read_baseline
from .workloads.recovery import Recovery

_STEP = "rollout"


def unfinished(client: Client, target: str) -> dict[str, marks.Mark]:
    """The nodes on which this work has begun and not ended."""
    found = {node["metadata"]["name"]: marks.read_mark(node, _STEP) for node in client.list("v1", "Node")}
    return {name: mark for name, mark in found.items() if mark and mark.target == target}


class Maintenance:
    """The caller holds the cluster's lock. `target` names the work in the Nodes' marks.

    What `is_undoing` may be the cure for workloads that are down, so it waits for them but goes on without.
    """

    def __init__(
        self,
        client: Client,
        target: str,
        limits: Limits,
        say: Callable[[str], None],
        warn: Callable[[str], None],
        *,
        is_undoing: bool,
    ) -> None:
        self._client, self._target, self._limits, self._is_undoing = client, target, limits, is_undoing
        self._say, self._warn = say, warn
        self._baselines: dict[str, Baseline] = {}
        self._late: list[str] = []

    def begin(self, name: str, still_to_do: Collection[str]) -> list[str]:
        """Returns the pods that it has evicted. If it cannot drain the node, it lifts its cordon."""
        client = self._client
        if not self._is_undoing:
            self._recovery(readiness.owed(client.list("v1", "Node"), name)).wait(self._say)
        taint_only(client, still_to_do)
        before, after = self._write(name, self._start)
        try:
            return self._drain(name, marks.read_mark(after, _STEP))
        except UpkeepError:
            earlier = marks.read_mark(before, _STEP)
            if earlier is None or earlier.finished:
                with suppress(UpkeepError):  # the first cause matters more
                    self._leave_untouched(name)
            raise

    def end(self, name: str, *, has_new_pod: bool) -> None:
        """An autoscaler may have removed the empty node."""
        node = self._client.get(Ref("v1", "Node", name))
        baseline = self._baselines.setdefault(name, (node and read_baseline(node)) or Baseline())
        if node and has_new_pod:
            wait_until_healthy(lambda: self._lacks(name), None, self._say, patience=self._limits.wait_timeout)
        if node:
            self._write(name, lambda node: marks.end(node, _STEP, marks.Mark(self._target, finished=True)))
        try:
            self._recovery(baseline).wait(self._say)
        except UpkeepError:
            if not self._is_undoing:
                raise
            self._late.append(name)
        else:
            self._forget(name)

    def conclude(self) -> None:
        """A later node's turn may have harmed what an earlier one moved."""
        self._recovery(Baseline(highest(self._baselines.values()))).wait(self._say)
        for name in self._late:
            self._forget(name)

    def lift_taints(self) -> None:
        taint_only(self._client, ())

    def _start(self, node: Json) -> Json:
        name, earlier = node["metadata"]["name"], marks.read_mark(node, _STEP)
        if earlier and earlier.target != self._target and not earlier.finished:
            raise UpkeepError(f"{name} is still cordoned for {earlier.target}. Finish or undo that rollout first.")
        return marks.start(node, _STEP, self._target)

    def _drain(self, name: str, mark: marks.Mark | None) -> list[str]:
        view = readiness.NodeView.read(self._client, name)
        baseline = self._baselines[name] = view.baseline(*self._baselines.values())
        self._write(name, lambda _: readiness.stored_as(baseline))
        if unwell := view.unwell(baseline):
            self._warn(unwell)
        if not (mark and mark.cordoned) and (tied := view.tied(())):
            raise UpkeepError(
                f"{name} was not drained: it is to stay cordoned, and no other node suits a pod of {few(tied)}. "
                "Make the node schedulable."
            )
        drain = Drain(self._client, name, baseline.workloads, self._limits, nullcontext)
        drain.run(self._say)
        if drain.warning:
            self._warn(drain.warning)
        return drain.evicted

    def _leave_untouched(self, name: str) -> None:
        self._write(name, lambda node: marks.end(node, _STEP, None))
        if not self._recovery(self._baselines.get(name, Baseline())).lacking():
            self._forget(name)

    def _lacks(self, name: str) -> Iterator[str]:
        if (node := self._client.get(Ref("v1", "Node", name))) and not is_serving(node):
            yield f"{name} is not Ready"
        yield from readiness.own_pods_lack(self._client, self._baselines[name], pods_on(self._client, name), ())

    def _forget(self, name: str) -> None:
        if self._client.get(Ref("v1", "Node", name)):
            self._write(name, lambda _: readiness.stored_as(None))
            self._write(name, lambda node: marks.end(node, _STEP, None))

    def _recovery(self, baseline: Baseline) -> Recovery:
        return Recovery(self._client, baseline.workloads, self._limits)

    def _write(self, name: str, patch_for: Callable[[Json], Json]) -> tuple[Json, Json]:
        return marks.write(self._client, name, patch_for, dry=False)
