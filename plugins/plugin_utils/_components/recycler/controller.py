"""Restarts one master's controller manager with a configuration."""

from __future__ import annotations

from collections.abc import Callable

from ....module_utils._kube.client import Client
from ..._control_plane.startup import RESTARTED_AT, StartUp, container_is_ready
from ..._control_plane.static_pod import MASTER_RESTART, StaticPod
from ..._host.files import HostFiles
from .configs.base import ControllerConfig
from .configs.static_pod import StaticPodConfig


class ControllerManager:
    def __init__(
        self, host: HostFiles, client: Client, node: str, openshift: bool, progress: Callable[[str], None]
    ) -> None:
        self._host, self._openshift = host, openshift
        name = "master-controllers" if openshift else "kube-controller-manager"
        self.static_pod = StaticPod(client, "controller manager", name, node, progress)

    def restart_with(self, config: ControllerConfig) -> None:
        """On kubeadm, the kubelet does the restart, and only if the manifest changes."""
        since = self._host.clock()
        changed = self._host.write(config.file.name, config.file.text)
        if self._openshift:
            since = self._host.clock()
            self._host.command(MASTER_RESTART, "controllers")
        self._wait(config, since, restarted=changed or self._openshift)

    def require_up(self, config: ControllerConfig) -> None:
        if not container_is_ready(self.static_pod.client.get(self.static_pod.pod)):
            self._wait(config, self._host.clock(), restarted=False)

    def _wait(self, config: ControllerConfig, since: int, restarted: bool) -> None:
        marker = config.annotation(RESTARTED_AT) if isinstance(config, StaticPodConfig) else None
        self.static_pod.wait(StartUp(since, restarted, marker, elected="--leader-elect=false" not in config.file.text))
