"""Runs the platform's commands for one step of a host's upgrade."""

from __future__ import annotations

import re
from typing import Any, ClassVar

from ..module_utils._errors import UpkeepError
from ..plugin_utils._host.shell import Command, run_to_its_end, sections
from ..plugin_utils._inventory.settings import Settings
from ..plugin_utils._platforms import kubeadm_args
from ..plugin_utils._platforms.kubeadm import BINARY_FILES, UPGRADE, binaries_folder, binary_url
from ..plugin_utils._upgrade.action import UpgradeAction
from ..plugin_utils._upgrade.host import HostFacts
from ..plugin_utils._upgrade.lock.cluster_lock import check_run_is_alive
from ..plugin_utils._upgrade.preflight.examine import ask_again
from ..plugin_utils._upgrade.undo.health import Health
from ..plugin_utils._upgrade.undo.record import CHANGING, INSTALLED
from ..plugin_utils._upgrade.undo.store import Store


class ActionModule(UpgradeAction):
    _requires_connection = True
    argument_spec: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "choices": ["download", "prepare", "start", "install"], "required": True},
        "steps": {"type": "dict", "required": True},
        "began": {"type": "dict", "default": {}},  # the result of the cordon
    }

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        if params["step"] == "download":
            return self._download()
        if self._task.check_mode:
            return {"changed": True}
        self.hold_lock()
        self._store = Store(self, self.steps.host)
        step = {"prepare": self._prepare_master, "start": self._start, "install": self._install}[params["step"]]
        return step(self.cluster.settings, self.steps.host)

    def _prepare_master(self, settings: Settings, host: HostFacts) -> dict[str, Any]:
        # The control plane's step rewrites the kubelet's configuration too.
        if self.platform.can_undo:
            self._store.save(CHANGING, "")
        return self._run_all(self.platform.prepare_control_plane(settings, str(host.source)))

    def _start(self, settings: Settings, host: HostFacts) -> dict[str, Any]:
        return self._run_all(self.platform.start_control_plane(settings, self.steps.kubeadm))

    def _install(self, settings: Settings, host: HostFacts) -> dict[str, Any]:
        if not self.steps.programs:
            return self._run_all(self.platform.check_installed(settings))
        if self.platform.can_undo:
            self._store.save(CHANGING, self.params["began"].get("attempt", ""))
        # A master has upgraded its kubelet's configuration with its control plane, unless that was undone.
        configures = not host.is_master or bool(self._store.record and self._store.record.reconfigure)
        install = self.platform.install(settings, str(host.source), configures)
        result = self._run_all(install + self.platform.check_installed(settings))
        self._store.note(stage=INSTALLED, restarted_at=result.get("restarted_at", 0))
        if self.platform.can_undo and (lacking := Health(self, host).of_process(settings.wait_timeout)):
            raise UpkeepError(
                f"Not healthy on {host.target} after {settings.wait_timeout:.0f} s: {lacking[0]}.", changed=True
            )
        return result

    def _run_all(self, commands: list[Command]) -> dict[str, Any]:
        output = ""
        for command in commands:
            check_run_is_alive()
            self.progress(f"{self.host_name}: {command.title or command}")
            if command.argv[:2] == UPGRADE:
                command = command._replace(argv=command.argv + self._kubeadm_arguments(command.argv[2]))
            output += self._run(command)
        times = {
            f"{event}_at": int(second) for event, second in re.findall(r"(?m)^(stopped|restarted) at (\d+)", output)
        }
        return {"changed": any(command.changes for command in commands), "stdout": output, **times}

    def _kubeadm_arguments(self, subcommand: str) -> list[str]:
        flags = kubeadm_args.flags_of(self.cluster.settings.kubeadm_args)
        only_kubelet = self.params["step"] == "install" and self.steps.host.is_master
        if not (flags or only_kubelet):
            return []
        answer = sections(self._run(kubeadm_args.question(flags)))
        taken = kubeadm_args.for_subcommand(subcommand, flags, answer)
        return taken + kubeadm_args.kubelet_phases_only(answer) if only_kubelet else taken

    def _run(self, command: Command) -> str:
        return run_to_its_end(self, command, self.host_name, self.steps.host.kubelet_program)

    def _download(self) -> dict[str, Any]:
        if not self.steps.downloads or self._task.check_mode:
            return {}
        self.start_phase("download")
        host = self.steps.host
        if host.source == "binaries":
            self._fetch_binaries()
        for command in self.platform.download(self.cluster.settings, str(host.source), host.is_master):
            self._run(command)
        ask_again(self, self.steps, self.cluster.settings)
        return {"changed": True}

    def _fetch_binaries(self) -> None:
        settings, folder = self.cluster.settings, binaries_folder(self.cluster.settings)
        if not settings.binaries_are_remote:
            _require(self.call("upkeep.cluster._send_binaries", {"src": settings.binaries, "dest": folder}), "binaries")
            return
        self._run(Command(["install", "-d", "-m", "0700", folder]))
        for file in BINARY_FILES:
            arguments = {"url": binary_url(settings, file), "dest": f"{folder}/{file}", "force": True, "mode": "0700"}
            _require(self._execute_module("ansible.builtin.get_url", arguments, task_vars=self.task_vars), file)


def _require(result: dict[str, Any], what: str) -> None:
    if result.get("failed"):
        raise UpkeepError(f"Cannot get {what} from upkeep_kubernetes_binaries: {result.get('msg')}", changed=True)
