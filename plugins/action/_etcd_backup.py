"""The work of the etcd_backup role on one host."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._host.shell import Command, run_to_its_end
from ..plugin_utils._upgrade.action import UpgradeAction


class ActionModule(UpgradeAction):
    _requires_connection = True

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        is_member = self.host_name in self.platform.etcd_members(self.task_vars["groups"])
        if self._task.check_mode or not (is_member or "masters" in self.task_vars["group_names"]):
            return {}
        folder = self._run(Command([self.cluster.settings.backup_dir], "etcd_backup/folder.sh"))
        if is_member:
            self._run(self.platform.snapshot(f"{folder}/etcd.db", self.cluster.node_name))
        said = self._run(Command([folder, *["snapshot"] * is_member], "etcd_backup/finish.sh"))
        self.progress(f"{self.host_name}: {said}")
        return {"changed": True, "msg": said}

    def _run(self, command: Command) -> str:
        return run_to_its_end(self, command, self.host_name).strip()
