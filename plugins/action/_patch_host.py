"""The steps of patch_nodes on one host."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timezone
from functools import cached_property
from typing import Any, ClassVar

from ansible.errors import AnsibleError

from ..module_utils._annotations import PATCH_PROGRESS
from ..module_utils._errors import UpkeepError
from ..module_utils._kube.objects import Json, Ref
from ..module_utils._maintenance import marks
from ..module_utils._maintenance.pods import few
from ..module_utils._maintenance.reads import patiently, pods_on
from ..module_utils._maintenance.waiting import NotHealthyError, wait_until_healthy
from ..module_utils._text import count
from ..plugin_utils._actions.base import plain
from ..plugin_utils._actions.results import rebuild
from ..plugin_utils._host.shell import probe, role_script
from ..plugin_utils._patch import checks, reboot, system
from ..plugin_utils._patch.examine import examine
from ..plugin_utils._patch.packages import Packages
from ..plugin_utils._patch.planning import reboot_reason, when_planned
from ..plugin_utils._patch.progress import Progress, read_progress, stored_as
from ..plugin_utils._patch.settings import NEVER
from ..plugin_utils._patch.state import Examination, PatchSteps
from ..plugin_utils._upgrade.action import UpgradeAction
from ..plugin_utils._upgrade.state import UPGRADE
from ..plugin_utils._upgrade.undo.journal import telling_lines


class ActionModule(UpgradeAction):
    _requires_connection = True
    argument_spec: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "choices": ["examine", "download", "install", "reboot", "diagnose"], "required": True},
        "steps": {"type": "dict"},
        # The results of earlier steps.
        "began": {"type": "dict", "default": {}},
        "drained": {"type": "dict", "default": {}},
    }

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        self._node, self._patience = self.cluster.node_name, self.cluster.settings.wait_timeout
        result: Json = getattr(self, f"_{params['step']}")()
        return result

    @cached_property
    def steps(self) -> PatchSteps:
        return rebuild(PatchSteps, self.params["steps"], host=self._found.host)

    @cached_property
    def _found(self) -> Examination:
        return Examination.of(plain(self.task_vars["__node_maintenance_examined"]))

    @property
    def _packages(self) -> Packages:
        return Packages(self, str(self._found.system.manager), self.host_name)

    def _examine(self) -> Json:
        return dict(plain(asdict(examine(self))))

    def _download(self) -> Json:
        if self.steps.node != UPGRADE or self._task.check_mode:
            return {"changed": bool(self.steps.node)}
        if self.steps.downloads:
            self.start_phase("download")
            self._packages.download()
        today = datetime.now(timezone.utc).date().isoformat()
        self._note(lambda node: when_planned(self.steps, self._found, node, today))
        return {"changed": True}

    def _install(self) -> Json:
        self.hold_lock()
        self.progress(f"{self.host_name}: install {count(len(self._found.packages), 'package')}")
        return {"changed": bool(installed := self._packages.install().lines), "packages": installed}

    def _reboot(self) -> Json:
        """Also where none is needed, this is the step that sees the work through."""
        mode, now, progress = self._found.settings.reboot, system.read_system(self), self._progress()
        for changed in checks.kubernetes_changes(self.host_name, progress, now):
            raise UpkeepError(changed)
        has_work = self.steps.repeats or self.steps.downloads
        reason = reboot_reason(mode, now, progress, has_work=has_work)
        ended = now.boot_id if reason else ""
        if reason and self.steps.host.is_master:
            self._wait(lambda: checks.other_masters_lack(self.steps.host, self.client.list("v1", "Pod", "kube-system")))
        before = reboot.own_containers(patiently(lambda: pods_on(self.client, self._node))) if reason else set()
        self._note(lambda _: progress._replace(done=True, boot_id=ended))
        if reason:
            self.start_phase("reboot")
            self.progress(f"{self.host_name}: reboot, as {reason}")
            reboot.reboot(self, self.host_name)
            self._wait_for_boot(ended, before)
        now = self._wait_for_host(ended)
        # The host may have rebooted in a task, or while no run was watching.
        self._wait(lambda: self._reports(now.boot_id))
        if now.reboot_reason:
            still = f"still asks for a reboot: {now.reboot_reason}."
            self.warn(f"{self.host_name} {checks.never_rebooted(now.reboot_reason) if mode == NEVER else still}")
        return {"changed": bool(reason), "rebooted": bool(reason)}

    def _wait_for_boot(self, ended: str, before: set[str]) -> None:
        def look() -> Iterator[str]:
            node = self.client.get(Ref("v1", "Node", self._node))
            return reboot.boot_lacks(self._node, node, pods_on(self.client, self._node), ended, before)

        patience = 2 * self._patience  # a boot shows no progress
        try:
            wait_until_healthy(look, None, self.progress, patience=patience, pause=1)
        except NotHealthyError as error:
            message = f"{self.host_name} is not back {patience} s after its reboot: {few(error.lacking)}."
            raise UpkeepError(message, changed=True) from None

    def _wait_for_host(self, ended: str) -> system.System:
        seen = [self._found.system]

        def look() -> Iterator[str]:
            now = reboot.look_at(self)
            seen[0] = now or seen[0]
            return reboot.host_lacks(self.host_name, now, self._found.system.units, ended)

        wait_until_healthy(look, None, self.progress, patience=self._patience, steady=1, pause=1)
        return seen[0]

    def _reports(self, boot_id: str) -> Iterator[str]:
        if reboot.boot_id_of(self.client.get(Ref("v1", "Node", self._node))) != boot_id:
            yield f"Node {self._node} does not report the boot ID of {self.host_name}"

    def _diagnose(self) -> Json:
        """After a failure, for node_maintenance's last step. Never fails, so that the first cause stands."""
        attempt = self.params["began"].get("attempt")
        if not attempt or self.params["drained"].get("attempt") != attempt:
            return {}
        now, progress, lacking = reboot.look_at(self), None, []
        with suppress(UpkeepError):
            node = self.client.request("GET", self.client.path(Ref("v1", "Node", self._node)), patience=0)
            progress = read_progress(node)
            if now and reboot.boot_id_of(node) != now.boot_id:
                lacking.append(f"{self.host_name} has rebooted, and its kubelet has not reported that")
        ended = progress.boot_id if progress else ""
        lacking += reboot.host_lacks(self.host_name, now, self._found.system.units, ended)
        lines = [f"{'; '.join(lacking)}."] if lacking else []
        if lacking and now and now.boot_id != ended:
            lines += self._journal()
        is_broken = bool(lacking or (now and progress and now.kubernetes != progress.kubernetes))
        return {"attempt": attempt, "text": "\n".join(lines), "keep_cordon": is_broken}

    def _journal(self) -> list[str]:
        unit, lines = self.platform.node_unit(self.cluster.settings), []
        with suppress(UpkeepError, AnsibleError):
            lines = telling_lines(probe(self, role_script("node_upgrade/journal.sh"), [unit, 0])["journal"])
        return [f"The journal of {unit} says:", *(f"  {line}" for line in lines)] if lines else []

    def _wait(self, look: Callable[[], Iterable[str]]) -> None:
        wait_until_healthy(look, None, self.progress, patience=self._patience)

    def _progress(self) -> Progress:
        node = patiently(lambda: self.client.get(Ref("v1", "Node", self._node)))
        if not (node and (progress := read_progress(node))):
            raise UpkeepError(f"Node {self._node} is gone, or someone has removed its annotation {PATCH_PROGRESS}.")
        return progress

    def _note(self, progress_for: Callable[[Json], Progress]) -> None:
        self.hold_lock()
        marks.write(self.client, self._node, lambda node: stored_as(progress_for(node)), dry=False)
