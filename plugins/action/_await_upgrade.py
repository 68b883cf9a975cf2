"""Waits until hosts really run the target version."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

from ..module_utils._errors import UpkeepError
from ..module_utils._kube.client import ApiError, Ref
from ..module_utils._kube.objects import Json
from ..plugin_utils._actions.base import ClusterAction
from ..plugin_utils._upgrade.cluster import pods_on
from ..plugin_utils._upgrade.host import Host
from ..plugin_utils._upgrade.node import verify as arrival
from ..plugin_utils._upgrade.planning.steps import Steps
from ..plugin_utils._upgrade.pods import control_plane_pods, image_of, is_ready
from ..plugin_utils._upgrade.preflight.findings import NAMES_SHOWN

PATIENCE_SECONDS = 300  # without progress
REMINDER_SECONDS = 30


class ActionModule(ClusterAction):
    argument_spec: ClassVar[dict[str, Any]] = {
        "work": {"type": "list", "elements": "dict", "required": True},
        "what": {"type": "str", "choices": ["control_plane", "node", "cluster"], "required": True},
        "since": {"type": "int", "default": 0},
        "restarted_at": {"type": "int", "default": 0},
        "excused": {"type": "list", "elements": "str", "default": []},
        "kubeadm_args": {"type": "list", "elements": "str", "default": []},
    }

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        # A host that failed has been reported already.
        alive = set(task_vars["ansible_play_hosts"])
        work = [steps for steps in map(Steps.of, params["work"]) if steps.covers and steps.host.name in alive]
        if not work:
            return {}
        host = work[0].host
        if params["what"] == "cluster":
            self._wait(lambda: self._cluster(work), host, pause=1 + len(work) / 100)
        elif params["what"] == "control_plane":
            self._wait(lambda: arrival.control_plane(host, pods_on(self.client, host.node_name)), host, steady=2)
        else:
            self._wait_for_node(host)
        return {"verified": [steps.host.name for steps in work]}

    def _wait_for_node(self, host: Host) -> None:
        pods: list[Json] = []

        def look() -> Iterator[str]:
            yield from arrival.kubelet(host, self.client.get(Ref("v1", "Node", host.node_name)), self.params["since"])
            pods[:] = pods_on(self.client, host.node_name)
            yield from arrival.residents(pods, self.params["excused"])

        def is_settled() -> bool:
            """A master's new kubelet may restart the static pods some seconds after it has reported."""
            return not host.is_master or arrival.control_plane_restarted(host, pods, self.params["restarted_at"])

        self._wait(look, host, steady=5, is_settled=is_settled)

    def _cluster(self, work: Sequence[Steps]) -> Iterator[str]:
        nodes = {node["metadata"]["name"]: node for node in self.client.list("v1", "Node")}
        pods = self.client.list("v1", "Pod", "kube-system")
        for steps in work:
            if "control_plane" in steps.covers:
                yield from arrival.control_plane(steps.host, pods)
            if "node" in steps.covers:
                yield from arrival.kubelet(steps.host, nodes.get(steps.host.node_name), must_be_ready=steps.was_ready)
        host = work[0].host
        # kubeadm upgrades kube-proxy with the last control plane, unless told to skip it.
        all_new = all(host.is_target_image(image_of(pod)) for pod in control_plane_pods(pods, host.platform))
        if host.platform == "kubeadm" and all_new and not arrival.skips_kube_proxy(self.params["kubeadm_args"]):
            proxy = self.client.get(Ref("apps/v1", "DaemonSet", "kube-proxy", "kube-system"))
            ready = {name for name, node in nodes.items() if is_ready(node)}
            yield from arrival.kube_proxy(proxy, pods, ready, host.target) if proxy else ()

    def _wait(
        self,
        look: Callable[[], Iterator[str]],
        host: Host,
        steady: float = 0,
        pause: float = 0.5,
        is_settled: Callable[[], bool] = lambda: False,
    ) -> None:
        """Returns once nothing has lacked for `steady` seconds, or nothing lacks and it `is_settled`."""
        progressed = reminded = well_since = time.monotonic()
        fewest = float("inf")
        while True:
            try:
                lacking = list(look())
            except ApiError as error:
                lacking = [error.message]
            else:
                if len(lacking) < fewest:
                    fewest, progressed = len(lacking), time.monotonic()
            now, shown = time.monotonic(), "; ".join(lacking[:NAMES_SHOWN])
            if lacking:
                well_since = now + pause
            elif now - well_since >= steady or is_settled():
                return
            if lacking and now - progressed > PATIENCE_SECONDS:
                raise UpkeepError(f"Not healthy on {host.target} after {PATIENCE_SECONDS} s: {shown}.", lacking=lacking)
            if lacking and now - reminded > REMINDER_SECONDS:
                self.progress(f"Waiting: {shown}")
                reminded = now
            time.sleep(pause)
