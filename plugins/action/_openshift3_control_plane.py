"""Starts one OpenShift 3 master's API server and controllers on a new image, or goes back to the old one."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..module_utils._errors import UpkeepError
from ..plugin_utils._control_plane.startup import StartUp
from ..plugin_utils._control_plane.static_pod import MASTER_RESTART, StaticPod, failure
from ..plugin_utils._host.files import HostFiles
from ..plugin_utils._host.yaml_edit import YamlFile
from ..plugin_utils._host.yaml_text import Path
from ..plugin_utils._upgrade.action import UpgradeAction

IMAGE: Path = (0, "spec", "containers", 0, "image")


class Component(NamedTuple):
    name: str
    title: str
    manifest: str
    elected: bool


COMPONENTS = (
    Component("api", "API server", "/etc/origin/node/pods/apiserver.yaml", elected=False),
    Component("controllers", "controller manager", "/etc/origin/node/pods/controller.yaml", elected=True),
)


class ActionModule(UpgradeAction):
    _requires_connection = True

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        self._host = HostFiles(self, self.task_vars)
        old = {one: YamlFile(one.manifest, self._host.require(one.manifest)) for one in COMPONENTS}
        new = {one: manifest.put(IMAGE, self.cluster.settings.images["control-plane"]) for one, manifest in old.items()}
        self._part(COMPONENTS[0]).check_access()
        for number, component in enumerate(COMPONENTS, 1):
            try:
                self._start(component, new[component])
            except UpkeepError as error:
                touched = {one: old[one] for one in reversed(COMPONENTS[:number]) if old[one] != new[one]}
                raise failure(error, *self._go_back(touched)) from None
        return {"changed": True}

    def _go_back(self, manifests: dict[Component, YamlFile]) -> tuple[str, bool]:
        if not manifests:
            return "It had the new image already, so there is nothing to go back to.", False
        try:
            for component, manifest in manifests.items():
                self._start(component, manifest)
        except UpkeepError as error:
            return f"Going back to the old image did not help: {error.message}", False
        return "The master is up again on its old image.", True

    def _start(self, component: Component, manifest: YamlFile) -> None:
        """Always a restart, because a hook may have changed master-config.yaml."""
        since = self._host.clock()
        if not self._host.write(manifest.name, manifest.text):
            self._host.command(MASTER_RESTART, component.name)
        start_up = StartUp(since, image=manifest.get(IMAGE), elected=component.elected)
        if not component.elected:
            start_up.settle_without_lock = 0  # its readiness probe asks /healthz/ready
        self._part(component).wait(start_up)

    def _part(self, component: Component) -> StaticPod:
        return StaticPod(
            self.client, component.title, f"master-{component.name}", self.cluster.node_name, self.progress
        )
