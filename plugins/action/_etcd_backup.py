"""The work of the etcd_backup role on one host."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._host.shell import Command, run_to_its_end
from ..plugin_utils._upgrade.action import UpgradeAction
from ..plugin_utils._upgrade.host import KUBEADM_FLAGS, KUBELET_CONFIG, HostFacts
from ..plugin_utils._upgrade.kubelet_probe import read_kubelet


class ActionModule(UpgradeAction):
    _requires_connection = True

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        is_member = self.host_name in self.platform.etcd_members(self.task_vars["groups"])
        if self._task.check_mode or not (is_member or "masters" in self.task_vars["group_names"]):
            return {}
        self._host = host = HostFacts(self.host_name, self.cluster.node_name, self.cluster.platform, [])
        if self.platform.has_kubeadm_config:
            read_kubelet(self).describe(host)
        folder = self._run(Command([self.cluster.settings.backup_dir], "etcd_backup/folder.sh"))
        if is_member:
            self._run(self.platform.snapshot(f"{folder}/etcd.db", host.node_name, host.static_pod_folder))
        paths = dict.fromkeys([KUBELET_CONFIG, KUBEADM_FLAGS, host.static_pod_folder, *host.kubelet_files])
        others = [path for path in paths if not path.startswith("/etc/kubernetes/")]  # which is taken whole
        said = self._run(Command([folder, "snapshot" if is_member else "", *others], "etcd_backup/finish.sh"))
        self.progress(f"{self.host_name}: {said}")
        return {"changed": True, "msg": said}

    def _run(self, command: Command) -> str:
        return run_to_its_end(self, command, self.host_name, self._host.kubelet_program).strip()
