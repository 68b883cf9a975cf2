"""Marks a master's Node while its control plane is upgraded, and waits for the new one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from ..module_utils._kube.objects import Json
from ..module_utils._maintenance import marks
from ..module_utils._maintenance.reads import pods_on
from ..module_utils._maintenance.waiting import wait_until_healthy
from ..plugin_utils._upgrade.action import UpgradeAction
from ..plugin_utils._upgrade.node import verify

STEP = "control_plane"


class ActionModule(UpgradeAction):
    argument_spec: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "choices": ["begin", "wait", "end"], "required": True},
        "steps": {"type": "dict", "required": True},
    }

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        host, target = self.steps.host, str(self.steps.host.target)
        if params["step"] == "begin":
            return self._write(lambda node: marks.start(node, STEP, target))
        if params["step"] == "end":
            return self._write(lambda node: marks.end(node, STEP, None)) if self.steps.control_plane else {}
        wait_until_healthy(
            lambda: verify.control_plane(host, pods_on(self.client, host.node_name)),
            target,
            self.progress,
            patience=self.cluster.settings.wait_timeout,
            steady=2,
        )
        if "master_post_hook" in host.hooks:
            return self._write(lambda node: marks.end(node, STEP, marks.Mark(target, finished=True)))
        return {}

    def _write(self, patch_for: Callable[[Json], Json]) -> dict[str, Any]:
        self.hold_lock()
        marks.write(self.client, self.steps.host.node_name, patch_for, dry=self._task.check_mode)
        return {"changed": True}
