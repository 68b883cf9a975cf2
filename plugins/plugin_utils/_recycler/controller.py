"""Restarts one master's controller manager, and waits until it is up."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...module_utils._errors import UpkeepError
from ...module_utils._kube.client import ApiError, Client, Ref
from ...module_utils._kube.objects import annotation, dig
from .configs import ControllerConfig, StaticPod
from .health import RESTARTED_AT, StartUp, Verdict, container_status, is_ready
from .host import Host

MASTER_RESTART = "/usr/local/bin/master-restart"
TIMEOUT_SECONDS = 420  # a kubelet may hold a crash-looping container back for 300
LOCK = "kube-controller-manager"
LEADER = "control-plane.alpha.kubernetes.io/leader"


@dataclass(frozen=True)
class Controller:
    host: Host
    client: Client
    node: str
    openshift: bool
    progress: Callable[[str], None]

    @property
    def _pod(self) -> Ref:
        prefix = "master-controllers" if self.openshift else "kube-controller-manager"
        return Ref("v1", "Pod", f"{prefix}-{self.node}", "kube-system")

    def restart_with(self, config: ControllerConfig) -> None:
        """On kubeadm, the kubelet does the restart, and only if the manifest changes."""
        since = self.host.clock()
        changed = self.host.write(config.file.name, config.file.text)
        if self.openshift:
            since = self.host.clock()
            self.host.command(MASTER_RESTART, "controllers")
        self.wait(config, since, restarted=changed or self.openshift)

    def require_up(self, config: ControllerConfig) -> None:
        if not is_ready(self.client.get(self._pod)):
            self.wait(config, self.host.clock(), restarted=False)

    def wait(self, config: ControllerConfig, since: int, restarted: bool = True) -> None:
        marker = config.annotation(RESTARTED_AT) if isinstance(config, StaticPod) else None
        start_up, started, told = StartUp(since, marker, restarted), time.monotonic(), 0.0
        while (verdict := self._look(start_up, config)).state == "waiting":
            waited = time.monotonic() - started
            if waited > TIMEOUT_SECONDS:
                verdict = Verdict("failed", f"after {TIMEOUT_SECONDS} s, {verdict.detail}")
                break
            if waited - told >= 15:
                told = waited
                self.progress(f"{self.node}: waiting for the controller manager; {verdict.detail} ({waited:.0f} s)")
            time.sleep(1)
        if verdict.state == "failed":
            raise UpkeepError(f"The controller manager on {self.node} is not up: {verdict.detail}.", log=self._log())

    def _look(self, start_up: StartUp, config: ControllerConfig) -> Verdict:
        try:
            lock = None if "--leader-elect=false" in config.file.text else self._lock()
            return start_up.look(self.client.get(self._pod), lock, time.monotonic())
        except ApiError as error:
            if error.status in (401, 403):
                raise
            return Verdict("waiting", error.message)

    def _lock(self) -> str | None:
        kinds = [("v1", "ConfigMap"), ("v1", "Endpoints")] if self.openshift else [("coordination.k8s.io/v1", "Lease")]
        locks: list[Any] = [self.client.get(Ref(*kind, LOCK, "kube-system")) for kind in kinds]
        records = [record for lock in locks if (record := annotation(lock, LEADER) or dig(lock, "spec"))]
        return json.dumps(records) if records else None

    def _log(self) -> list[str]:
        for previous in ("true", None):
            with suppress(ApiError):
                container = container_status(self.client.get(self._pod)).get("name")
                path = f"{self.client.path(self._pod)}/log"
                text = self.client.text(path, container=container, previous=previous, tailLines=8)
                return [line[:400] for line in text.splitlines()]
        return []
