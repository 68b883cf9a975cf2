"""The end of an upgrade: waits for the target version and the workloads, and says what was left out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from ..module_utils._kube.objects import Ref
from ..module_utils._maintenance import readiness
from ..module_utils._maintenance.pods import is_serving
from ..module_utils._maintenance.reads import patiently
from ..module_utils._maintenance.waiting import wait_until_healthy
from ..module_utils._maintenance.workloads.baseline import highest
from ..module_utils._maintenance.workloads.recovery import Recovery
from ..module_utils._rollout.options import Selection
from ..module_utils._rollout.workloads.daemonset.info import describe_daemonsets
from ..plugin_utils._upgrade.action import UpgradeAction
from ..plugin_utils._upgrade.cluster import read_nodes
from ..plugin_utils._upgrade.node import moved, verify
from ..plugin_utils._upgrade.node.stale_pods import stale_warnings
from ..plugin_utils._upgrade.state import HostPlan
from ..plugin_utils._upgrade.static_pods import control_plane_pods, image_of

COMPONENTS_LEFT_OUT = (
    "The components (the broker, local volumes and your DaemonSets) were not upgraded, because --limit leaves out "
    "part of the cluster. Run upkeep.cluster.upgrade_components, or add localhost to the limit."
)


class ActionModule(UpgradeAction):
    argument_spec: ClassVar[dict[str, Any]] = {
        "plan": {"type": "dict", "required": True},
        "with_components": {"type": "bool", "default": False},
        "version": {"type": "str"},  # one on the way, which only the control planes and kube-proxy have reached
    }

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        if params["with_components"] and not any(event.phase == "components" for event in self.log.events()):
            self.warn(COMPONENTS_LEFT_OUT)
        # A host that failed has been reported already.
        alive = set(self.task_vars["ansible_play_hosts"])
        work = [steps for name, steps in self.plan.steps.items() if steps.covers and name in alive]
        if params["version"]:
            on_the_way = self.plan.on_the_way[params["version"]].values()
            work = [replace(steps, covers=["control_plane"]) for steps in on_the_way if steps.host.is_master]
        if not work or self._task.check_mode:
            return {}
        wait_until_healthy(
            lambda: self._lacks(work),
            work[0].host.target,
            self.progress,
            patience=self.cluster.settings.wait_timeout,
            pause=1 + len(work) / 100,
        )
        if self.plan.covers_nodes and not params["version"]:
            evicted = [moved.so_far(self.run_state), readiness.owed(patiently(lambda: self.client.list("v1", "Node")))]
            Recovery(self.client, highest(evicted), self.cluster.settings.limits).wait(self.progress)
            for warning in stale_warnings(patiently(lambda: describe_daemonsets(self.client, Selection()))):
                self.warn(warning)
        return {"verified": [steps.host.name for steps in work]}

    def _lacks(self, work: Sequence[HostPlan]) -> Iterator[str]:
        nodes = read_nodes(self.client)
        pods = self.client.list("v1", "Pod", "kube-system")
        for steps in work:
            if "control_plane" in steps.covers:
                yield from verify.control_plane(steps.host, pods)
            if "node" in steps.covers:
                yield from verify.kubelet(steps.host, nodes.get(steps.host.node_name), must_be_ready=steps.was_ready)
        host, is_skipped = work[0].host, verify.skips_kube_proxy(steps.host for steps in self.plan.steps.values())
        # kubeadm upgrades kube-proxy with the last control plane, unless told to skip it.
        all_new = all(host.is_target_image(image_of(pod)) for pod in control_plane_pods(pods, host.platform))
        if host.traits.has_kubeadm_config and all_new and not is_skipped:
            proxy = self.client.get(Ref("apps/v1", "DaemonSet", "kube-proxy", "kube-system"))
            ready = {name for name, node in nodes.items() if is_serving(node)}
            yield from verify.kube_proxy(proxy, pods, ready, host.target) if proxy else ()
