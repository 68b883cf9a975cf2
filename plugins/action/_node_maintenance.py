"""The steps of the node_maintenance role on one node."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar

from ..module_utils._errors import UpkeepError
from ..module_utils._kube.objects import Json, Ref
from ..plugin_utils._actions.base import ROLLOUT
from ..plugin_utils._upgrade.action import UpgradeAction
from ..plugin_utils._upgrade.cluster import patiently, pods_on
from ..plugin_utils._upgrade.host import HostFacts, roles_of
from ..plugin_utils._upgrade.node import marks, verify
from ..plugin_utils._upgrade.node.drain import drain
from ..plugin_utils._upgrade.node.stale_pods import without_stale_warnings
from ..plugin_utils._upgrade.node.waiting import wait_until_healthy
from ..plugin_utils._upgrade.pods import is_serving, resident
from ..plugin_utils._upgrade.state import HostPlan

STEPS = ("begin", "drain", "replace_pods", "wait", "end", "unmark", "abort")


class ActionModule(UpgradeAction):
    _requires_connection = True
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
        self._mark = "node" if params["steps"] else "maintenance"
        self._node, self._target = self.steps.host.node_name, self.steps.host.target or ""
        result: Json = getattr(self, f"_{params['step']}")()
        return result

    @cached_property
    def steps(self) -> HostPlan:
        """Work other than an upgrade has no plan, and no target."""
        if self.params["steps"]:
            return HostPlan.of(self.params["steps"])
        roles = roles_of(self.task_vars["group_names"])
        return HostPlan(HostFacts(self.host_name, self.cluster.node_name, self.cluster.platform, roles))

    def _begin(self) -> Json:
        if not (self.platform.drain_client and self.task_vars["groups"].get("masters")):
            raise UpkeepError(
                f"{self.host_name} cannot be drained: that takes a kubeadm or OpenShift 3 node, and a group masters."
            )
        before, after = self._write(lambda node: marks.start(node, self._mark, self._target))
        pods = patiently(lambda: pods_on(self.client, self._node))
        return {
            "changed": True,
            "attempt": after["metadata"]["resourceVersion"],
            "resumed": marks.read_mark(before, self._mark) is not None,
            "unwell": [name for pod in pods if (name := resident(pod)) and not is_serving(pod)],
        }

    def _drain(self) -> Json:
        if not self._task.check_mode:
            drain(self, self.client, self.cluster.platform, self._node, self.cluster.settings.drain_timeout)
        return {"changed": True, "attempt": self.params["began"]["attempt"]}

    def _replace_pods(self) -> Json:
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

        def look() -> Iterator[str]:
            node = self.client.get(Ref("v1", "Node", self._node))
            yield from verify.kubelet(host, node, installed.get("stopped_at", 0))
            pods[:] = pods_on(self.client, self._node)
            yield from verify.residents(pods, self.params["began"]["unwell"])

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
        post_hook_follows = "node/post_hook.yml" in self.steps.tasks
        leave = marks.Mark(self._target, finished=True) if post_hook_follows else None
        self._write(lambda node: marks.end(node, self._mark, leave, self.cluster.settings.schedulable))
        self.start_phase(None if post_hook_follows else "done")
        return {"changed": True}

    def _unmark(self) -> Json:
        self._write(lambda node: marks.end(node, self._mark, None))
        return {"changed": True}

    def _abort(self) -> Json:
        """Lifts our cordon unless the node is broken, and fails with the cause."""
        failure, began = self.rescued(), self.params["began"]
        # A node that nothing was done to needs no mark.
        untouched = began.get("resumed") is False and self.params["drained"].get("attempt") != began["attempt"]
        state, changed = "still cordoned" if "attempt" in began else None, False
        undone = self.params["undone"] if self.params["undone"].get("attempt") == began.get("attempt") else {}

        def patch_for(node: Json) -> Json | None:
            return (
                None if undone.get("keep_cordon") else marks.abort(node, self._mark, self._target, untouched=untouched)
            )

        with suppress(UpkeepError):
            before, after = self._write(patch_for)
            state = "still cordoned" if after["spec"].get("unschedulable") else "schedulable again"
            changed = before != after
        message = "\n".join(filter(None, [failure.cause, undone.get("text"), state and f"{self._node} is {state}."]))
        raise UpkeepError(message, changed=changed, failed_task=failure.task, rollouts=failure.rollouts)

    def _write(self, patch_for: Callable[[Json], Json | None]) -> tuple[Json, Json]:
        return marks.write(self.client, self._node, patch_for, dry=self._task.check_mode)
