"""Records a step's progress on a Node. A node's step also sets and lifts our cordon."""

from __future__ import annotations

from typing import Any, ClassVar

from ..module_utils._errors import UpkeepError
from ..module_utils._kube.client import Ref
from ..module_utils._kube.objects import Json
from ..plugin_utils._actions.base import ClusterAction
from ..plugin_utils._upgrade.cluster import patiently, pods_on
from ..plugin_utils._upgrade.node import marks
from ..plugin_utils._upgrade.pods import is_ready, resident


class ActionModule(ClusterAction):
    argument_spec: ClassVar[dict[str, Any]] = {
        "node": {"type": "str", "required": True},
        "step": {"type": "str", "choices": list(marks.ANNOTATIONS), "required": True},
        "target": {"type": "str", "required": True},
        "state": {"type": "str", "choices": ["started", "failed", "finished", "absent"], "required": True},
        "schedulable": {"type": "bool", "default": True},
    }

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        result = patiently(self._write)
        if params["state"] == "started":
            pods = patiently(lambda: pods_on(self.client, params["node"]))
            result["unwell"] = [name for pod in pods if (name := resident(pod)) and not is_ready(pod)]
        return result

    def _write(self) -> Json:
        ref = Ref("v1", "Node", self.params["node"])
        node = self.client.get(ref)
        if node is None:
            raise UpkeepError(f"{ref} is gone.")
        resumed = marks.read_mark(node, self.params["step"]) is not None
        patch = self._patch(node)
        written = self.client.patch(ref, patch) if patch and not self._task.check_mode else node
        return {"changed": bool(patch), "resumed": resumed, "cordoned": bool(written["spec"].get("unschedulable"))}

    def _patch(self, node: Json) -> Json | None:
        step, target, state = self.params["step"], self.params["target"], self.params["state"]
        if state == "started":
            return marks.start(node, step, target)
        if state == "failed":
            # A node that the failure broke keeps our cordon, for the run that mends it to lift.
            return marks.end(node, step, marks.Mark(target)) if is_ready(node) else None
        leave = marks.Mark(target, finished=True) if state == "finished" else None
        return marks.end(node, step, leave, self.params["schedulable"])
