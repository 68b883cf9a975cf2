"""Does what a pacer asks for between its steps: checks, drains and uncordons."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ...._checks.check import Scope, Target
from ...._errors import UpkeepError
from ...._kube.objects import Ref
from ...._maintenance import procedure
from ...._maintenance.limits import Limits
from ...._text import first_few
from ... import checks
from ...context import Context, StoppedError
from .drain_pacing import DrainPacer
from .node_progress import Failure, NodeState
from .pacing import STALE, Pacer, Request

_EARLIER_PODS_ASKED = 50  # with each batch; the last one asks all


class Requests:
    def __init__(self, context: Context, ref: Ref, *, is_rollback: bool) -> None:
        self._context, self._ref, self._name = context, ref, f"{ref.namespace}/{ref.name}"
        self._maintenance = procedure.Maintenance(
            context.client,
            str(ref),
            Limits(context.options.pace.wait_timeout),
            lambda line: context.progress(f"{self._name}: {line}"),
            context.warn,
            is_undoing=is_rollback,
        )

    def cordoned(self) -> list[str]:
        return list(procedure.unfinished(self._context.client, str(self._ref)))

    @contextmanager
    def draining(self, pacer: Pacer) -> Iterator[None]:
        """Around all of a DrainPacer's steps."""
        try:
            yield
            if pacer.done:
                for node in self.cordoned():  # an earlier run's, which this one had no cause to visit
                    progress = pacer.states.by_node.get(node)
                    if progress is None or all(pod.ready for pod in progress.pods.values()):
                        self._context.changed = True
                        self._maintenance.end(node, has_new_pod=False)
                self._maintenance.conclude()
        finally:
            with suppress(UpkeepError):  # or the next run does
                self._maintenance.lift_taints()

    def meet(self, pacer: Pacer, now: float) -> None:
        """Stops the pacer if that fails."""
        if not (isinstance(pacer, DrainPacer) and pacer.node):
            self._check(pacer, now)
            return
        try:
            self._maintain(pacer, pacer.node)
        except StoppedError:
            raise
        except UpkeepError as error:
            pacer.states.fail(pacer.node, Failure(cause := error.message.rstrip(".")), now)
            pacer.stop(cause if pacer.request is Request.DRAIN else f"after the turn of {pacer.node}: {cause}")

    def _maintain(self, pacer: Pacer, node: str) -> None:
        context, states = self._context, pacer.states
        context.changed = True
        if pacer.request is Request.UNCORDON:
            context.progress(f"{self._name}: uncordoning {node}, and waiting for its workloads")
            self._maintenance.end(node, has_new_pod=states.by_node[node].state is NodeState.CURRENT)
            return
        context.progress(f"{self._name}: draining {node}")
        still_to_do = {name for state in STALE for name in states.members[state]} - {node}
        context.watched[self._ref].evicted.setdefault(node, []).extend(self._maintenance.begin(node, still_to_do))

    def _check(self, pacer: Pacer, now: float) -> None:
        states, batch = pacer.states, set(pacer.nodes_in_hand)
        current = sorted(
            (states.by_node[name] for name in states.members[NodeState.CURRENT]), key=lambda each: each.started
        )
        pods = {each.name: pod for each in current if each.has_new_pod and (pod := states.new_pod(each))}
        if batch.isdisjoint(pods):  # its nodes have left, and others take their place
            return
        asked = pods if pacer.batch == len(pacer.batches) else batch.union(list(pods)[:_EARLIER_PODS_ASKED])
        targets = [Target(self._ref.namespace or "", pod.name, node) for node, pod in pods.items() if node in asked]
        scope = Scope(sorted(pods), sorted(pod.name for pod in pods.values()), targets)
        if result := checks.first_failure(self._context, self._name, pacer.number, scope):
            blamed = {sample.node: result.cause_for(sample) for sample in result.failed if sample.node}
            for node, cause in (blamed or dict.fromkeys(batch.intersection(pods), result.cause)).items():
                states.fail(node, Failure(cause, pods[node]), now)
            pacer.stop(f"after batch {pacer.number} ({first_few(batch.intersection(pods), 3)}), {result.cause}")
