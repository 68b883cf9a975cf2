"""The steps of the node_maintenance role on one node."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, ClassVar

from ..module_utils._errors import UpkeepError
from ..module_utils._kube.objects import Json, Ref
from ..module_utils._maintenance import marks, readiness
from ..module_utils._maintenance.drain import Drain
from ..module_utils._maintenance.pods import few
from ..module_utils._maintenance.reads import patiently, pods_on
from ..module_utils._maintenance.taints import taint_only
from ..module_utils._maintenance.waiting import wait_until_healthy
from ..module_utils._maintenance.workloads.baseline import Baseline, read_baseline
from ..module_utils._maintenance.workloads.recovery import Recovery
from ..plugin_utils._actions.base import ROLLOUT
from ..plugin_utils._upgrade.action import UpgradeAction
from ..plugin_utils._upgrade.health_checks import HealthChecks
from ..plugin_utils._upgrade.host import HostFacts, roles_of
from ..plugin_utils._upgrade.node import moved, pending, verify
from ..plugin_utils._upgrade.node.stale_pods import without_stale_warnings
from ..plugin_utils._upgrade.planning import drains
from ..plugin_utils._upgrade.state import HostPlan

STEPS = ("begin", "drain", "replace_pods", "wait", "end", "workloads", "unmark", "abort")


class ActionModule(UpgradeAction):
    argument_spec: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "choices": STEPS, "required": True},
        "steps": {"type": "dict", "default": {}},
        # The results of earlier steps.
        "began": {"type": "dict", "default": {}},
        "drained": {"type": "dict", "default": {}},
        "installed": {"type": "dict", "default": {}},
        "undone": {"type": "dict", "default": {}},
    }

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        self._mark = params["steps"].get("mark", "node") if params["steps"] else "maintenance"
        self._node, self._target = self.steps.host.node_name, self.steps.host.target or ""
        self._ignored = self.cluster.settings.ignored_workloads
        result: Json = getattr(self, f"_{params['step']}")()
        return result

    @cached_property
    def steps(self) -> HostPlan:
        """The role's own work has no plan, and no target."""
        if self.params["steps"]:
            return HostPlan.of(self.params["steps"])
        roles = roles_of(self.task_vars["group_names"])
        return HostPlan(HostFacts(self.host_name, self.cluster.node_name, self.cluster.platform, roles))

    def _begin(self) -> Json:
        if self.cluster.platform == "none":
            raise UpkeepError(f"{self.host_name} cannot be drained: it is neither a kubeadm nor an OpenShift 3 node.")
        HealthChecks(self, check_mode=self._task.check_mode).before_a_change()
        if not self._task.check_mode:
            self.hold_lock()
            nodes = patiently(lambda: self.client.list("v1", "Node"))
            self._recovery(readiness.owed(nodes, self._node)).wait(self.progress)
            self._taint_the_rest()
        before, after = self._write(lambda node: marks.start(node, self._mark, self._target))
        view = self._view()
        baseline = view.baseline(moved.so_far(self.run_state), moved.at_start(self.run_state, view.workloads))
        self._write(lambda _: readiness.stored_as(baseline))
        if unwell := view.unwell(baseline):
            self.warn(unwell)
        mark = marks.read_mark(after, self._mark)
        return {
            "changed": True,
            "attempt": after["metadata"]["resourceVersion"],
            "resumed": marks.read_mark(before, self._mark) is not None,
            "stays_cordoned": not (mark and mark.cordoned and self.cluster.settings.schedulable),
            "unwell": readiness.excused(baseline, (), self._ignored),
        }

    def _taint_the_rest(self) -> None:
        """Once for each batch. Each leg of an upgrade has its own target, and drains the nodes anew."""
        is_upgrade = bool(self.params["steps"])
        with self.run_state.edit("taints") as rounds:
            begun = rounds.setdefault(f"upgrade {self._target}" if is_upgrade else self._task.get_play()._uuid, [])
            if self.host_name not in begun:
                begun += map(str, self.task_vars["ansible_play_batch"])
                rest = pending.still_to_do(self.nodes_to_drain(is_upgrade=is_upgrade), set(begun))
                self.hold_lock()
                patiently(lambda: taint_only(self.client, rest))

    def _drain(self) -> Json:
        result = {"changed": True, "attempt": self.params["began"]["attempt"]}
        if self._task.check_mode:
            view = self._view()
            places = marks.taking_pods(view.nodes)
            planned = drains.drain_of(self.host_name, self._node, view.pods, view.workloads, places, self._ignored)
            for line in drains.effects(planned):
                self.progress(f"{self.host_name} {line}")
            return result | {"evicted": planned["evicted"]}
        if self.params["began"]["stays_cordoned"] and (tied := self._view().tied(self._ignored)):
            raise UpkeepError(
                f"{self._node} was not drained: it is to stay cordoned, and no other node suits a pod of {few(tied)}. "
                "Make the node schedulable, or name the workload in upkeep_ignore_workloads."
            )
        drain = Drain(
            self.client, self._node, self._baseline().workloads, self.cluster.settings.limits, self._turn_to_evict
        )
        drain.run(self.progress)
        if drain.warning:
            self.warn(drain.warning)
        return result | {"evicted": drain.evicted}

    @contextmanager
    def _turn_to_evict(self) -> Iterator[None]:
        self.hold_lock()
        with self.run_state.turn("evict"):
            yield

    def _replace_pods(self) -> Json:
        self.hold_lock()
        changed = False
        for daemonset in self.steps.pods:
            result = without_stale_warnings(self.call(ROLLOUT, self.cluster.api | daemonset | {"nodes": [self._node]}))
            if result.get("failed"):
                return result
            changed |= result["changed"]
            for warning in result["warnings"]:
                self.warn(warning)
        return {"changed": changed}

    def _wait(self) -> Json:
        host, installed = self.steps.host, self.params["installed"]
        pods: list[Json] = []
        baseline = self._baseline()

        def look() -> Iterator[str]:
            node = self.client.get(Ref("v1", "Node", self._node))
            yield from verify.kubelet(host, node, installed.get("stopped_at", 0))
            pods[:] = pods_on(self.client, self._node)
            yield from self._own_pods_lack(baseline, pods)

        def is_settled() -> bool:
            """A master's new kubelet may restart the static pods some seconds after it has reported."""
            return not host.is_master or verify.control_plane_restarted(host, pods, installed.get("restarted_at", 0))

        if not self._task.check_mode:
            wait_until_healthy(
                look,
                host.target,
                self.progress,
                patience=self.cluster.settings.wait_timeout,
                steady=5,
                is_settled=is_settled,
            )
        return {}

    def _end(self) -> Json:
        leave = marks.Mark(self._target, finished=True)
        self._write(lambda node: marks.end(node, self._mark, leave, self.cluster.settings.schedulable))
        return {"changed": True}

    def _workloads(self) -> Json:
        if self._task.check_mode:
            return {}
        baseline = self._baseline()
        if baseline.workloads:
            self.start_phase("workloads")
            self._recovery(baseline).wait(self.progress)
            moved.note(self.run_state, baseline)
        post_hook_follows = "node/post_hook.yml" in self.steps.tasks or self.params["steps"].get("after_uncordon")
        self._write(lambda _: readiness.stored_as(None))
        if not post_hook_follows:
            self._unmark()
        self.start_phase(None if post_hook_follows else "done")
        return {}

    def _unmark(self) -> Json:
        self._write(lambda node: marks.end(node, self._mark, None))
        return {"changed": True}

    def _abort(self) -> Json:
        """Lifts our cordon unless the node is broken, and fails with the cause."""
        failure, began = self.rescued(), self.params["began"]
        # A node that nothing was done to needs no mark.
        untouched = began.get("resumed") is False and self.params["drained"].get("attempt") != began["attempt"]
        undone = self.params["undone"] if self.params["undone"].get("attempt") == began.get("attempt") else {}
        state, changed = "still cordoned" if "attempt" in began else None, False
        with suppress(UpkeepError):
            before, after = self._leave(untouched=untouched, is_broken=bool(undone.get("keep_cordon")))
            if (changed := before != after) or state:
                state = "still cordoned" if after["spec"].get("unschedulable") else "schedulable again"
        message = "\n".join(filter(None, [failure.cause, undone.get("text"), state and f"{self._node} is {state}."]))
        raise UpkeepError(message, changed=changed, failed_task=failure.task, rollouts=failure.rollouts)

    def _leave(self, *, untouched: bool, is_broken: bool) -> tuple[Json, Json]:
        baseline = self._baseline()
        if untouched and not patiently(self._recovery(baseline).lacking):
            self._write(lambda _: readiness.stored_as(None))
        is_broken = is_broken or patiently(lambda: any(self._own_pods_lack(baseline, pods_on(self.client, self._node))))
        return self._write(
            lambda node: marks.abort(node, self._mark, self._target, untouched=untouched, is_broken=is_broken)
        )

    def _own_pods_lack(self, baseline: Baseline, pods: list[Json]) -> Iterator[str]:
        return readiness.own_pods_lack(self.client, baseline, pods, self._ignored)

    def _view(self) -> readiness.NodeView:
        return patiently(lambda: readiness.NodeView.read(self.client, self._node))

    def _baseline(self) -> Baseline:
        node = patiently(lambda: self.client.get(Ref("v1", "Node", self._node)))
        return (node and read_baseline(node)) or Baseline()

    def _recovery(self, baseline: Baseline) -> Recovery:
        return Recovery(self.client, baseline.workloads, self.cluster.settings.limits)

    def _write(self, patch_for: Callable[[Json], Json | None]) -> tuple[Json, Json]:
        self.hold_lock()
        return marks.write(self.client, self._node, patch_for, dry=self._task.check_mode)
