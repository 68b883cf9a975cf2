"""The steps of a maintenance run that concern all of its hosts: its lock, its checks, and the time to stop."""

from __future__ import annotations

import time
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any, ClassVar

from ..module_utils._maintenance.reads import patiently, pods_on
from ..module_utils._maintenance.taints import taint_only
from ..module_utils._text import first_few
from ..plugin_utils._inventory.stop_time import stop_time
from ..plugin_utils._report.wording import duration
from ..plugin_utils._upgrade.action import UpgradeAction
from ..plugin_utils._upgrade.health_checks import HealthChecks
from ..plugin_utils._upgrade.lock.cluster_lock import LockUnavailableError
from ..plugin_utils._upgrade.planning.stop_at import Start, expected_seconds, startup_seconds


class ActionModule(UpgradeAction):
    argument_spec: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "choices": ["lock", "stop_at", "health_checks"], "required": True},
        "work": {"type": "str", "choices": ["control plane", "upgrade", "maintenance"]},
    }

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        if params["step"] == "stop_at":
            return {"paused": self._pauses(params["work"])}
        if params["step"] == "health_checks":
            HealthChecks(self, check_mode=self._task.check_mode).after_batch(self._nodes_of_batch())
            return {}
        # Preflight lists what is wrong with the API server, and then asks for the lock again.
        with suppress(LockUnavailableError):
            self.hold_lock()
        return {}

    def _nodes_of_batch(self) -> list[str]:
        hostvars = self.task_vars["hostvars"]
        return [str(hostvars[host]["__upkeep_cluster"]["node_name"]) for host in self.task_vars["ansible_play_batch"]]

    def _pauses(self, work: str) -> bool:
        if self._task.check_mode or not (given := self.cluster.settings.stop_at):
            return False
        stop, now = stop_time(given, self.log.run().started), time.time()
        with self.run_state.edit("batches") as batches:
            if batches.get("paused"):
                return True
            batches["starts"] = [*batches.get("starts", ()), Start(now, work, self._startup(work))]
            expected = expected_seconds([Start(*start) for start in batches["starts"]])
            if now + expected < stop:
                return False
            batches["paused"] = True
        self.hold_lock()
        patiently(lambda: taint_only(self.client, ()))
        when = datetime.fromtimestamp(stop, timezone.utc).strftime("%Y-%m-%d %H:%M:%S UTC")
        why = "that time has passed" if now >= stop else f"this batch would take about {duration(expected)}"
        words = f"Paused before {first_few(self.task_vars['ansible_play_batch'])}: upkeep_stop_at is {when}, and {why}."
        self.note("paused", cause=words)
        self.progress(f"{words} Run the same command to go on.")
        return True

    def _startup(self, work: str) -> float:
        nodes = {} if work == "control plane" else self.nodes_to_drain(is_upgrade=work == "upgrade")
        batch = [nodes[host] for host in self.task_vars["ansible_play_batch"] if host in nodes]
        pods = patiently(lambda: [pod for node in batch for pod in pods_on(self.client, node)])
        return startup_seconds(pods, self.cluster.settings.wait_timeout)
