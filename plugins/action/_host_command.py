"""Runs the platform's commands for one step of a host's upgrade."""

from __future__ import annotations

import re
from typing import Any, ClassVar

from ..module_utils._errors import UpkeepError
from ..plugin_utils._host.shell import Command, run_to_its_end
from ..plugin_utils._platforms.kubeadm import BINARY_FILES, binaries_folder, binary_url
from ..plugin_utils._upgrade.action import UpgradeAction


class ActionModule(UpgradeAction):
    _requires_connection = True
    argument_spec: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "choices": ["download", "prepare", "start", "install"], "required": True},
        "steps": {"type": "dict", "required": True},
    }

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        if params["step"] == "download":
            return self._download()
        commands = self._commands(params["step"])
        if self._task.check_mode:
            return {"changed": True}
        output = ""
        for command in commands:
            self.progress(f"{self.host_name}: {command.title or command}")
            output += run_to_its_end(self, command, self.host_name)
        times = {
            f"{event}_at": int(second) for event, second in re.findall(r"(?m)^(stopped|restarted) at (\d+)", output)
        }
        return {"changed": any(command.changes for command in commands), "stdout": output, **times}

    def _commands(self, step: str) -> list[Command]:
        settings, host = self.cluster.settings, self.steps.host
        if step == "prepare":
            return self.platform.prepare_control_plane(settings, str(host.source))
        if step == "start":
            return self.platform.start_control_plane(settings, self.steps.kubeadm)
        install = self.platform.install(settings, str(host.source), host.is_master) if self.steps.programs else []
        return install + self.platform.check_installed(settings)

    def _download(self) -> dict[str, Any]:
        if not self.steps.downloads or self._task.check_mode:
            return {}
        self.start_phase("download")
        host = self.steps.host
        if host.source == "binaries":
            self._fetch_binaries()
        for command in self.platform.download(self.cluster.settings, str(host.source), host.is_master):
            run_to_its_end(self, command, self.host_name)
        return {"changed": True}

    def _fetch_binaries(self) -> None:
        settings, folder = self.cluster.settings, binaries_folder(self.cluster.settings)
        if not settings.binaries_are_remote:
            _require(self.call("upkeep.cluster._send_binaries", {"src": settings.binaries, "dest": folder}), "binaries")
            return
        run_to_its_end(self, Command(["install", "-d", "-m", "0700", folder]), self.host_name)
        for file in BINARY_FILES:
            arguments = {"url": binary_url(settings, file), "dest": f"{folder}/{file}", "force": True, "mode": "0700"}
            _require(self._execute_module("ansible.builtin.get_url", arguments, task_vars=self.task_vars), file)


def _require(result: dict[str, Any], what: str) -> None:
    if result.get("failed"):
        raise UpkeepError(f"Cannot get {what} from upkeep_kubernetes_binaries: {result.get('msg')}", changed=True)
