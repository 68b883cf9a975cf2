"""The work of the local_volume role."""

from __future__ import annotations

from ..module_utils._errors import UpkeepError
from ..module_utils._kube.objects import Json
from ..module_utils._manifest.load import load_manifests
from ..plugin_utils._components.base.action import ComponentAction
from ..plugin_utils._components.base.run import Run
from ..plugin_utils._components.local_volume import images, lifecycle, resource

DEFAULT_NAMESPACE = "local-storage"


class ActionModule(ComponentAction):
    role = "local_volume"

    def manage(self, run: Run, variables: Json) -> None:
        removing = variables.get("local_volume_state") == "absent"
        if not variables.get("local_volume_resources"):
            if removing:
                self.warn("local_volume_state is absent, but local_volume_resources names nothing to remove.")
            return
        namespace = variables.get("local_volume_namespace", DEFAULT_NAMESPACE)
        volumes = resource.read(self._load(variables["local_volume_resources"]), namespace, names_only=removing)
        if removing:
            lifecycle.remove(run, volumes)
            return
        given = {part: variables[name] for part in images.PARTS if (name := f"local_volume_{part}_image") in variables}
        lifecycle.install(run, volumes, given, variables.get("local_volume_strategy", "auto"))

    def _load(self, resources: object) -> list[Json]:
        try:
            documents, warnings = load_manifests(None, resources, None)
        except UpkeepError as error:
            raise UpkeepError(f"local_volume_resources: {error.message}") from None
        for warning in warnings:
            self.warn(warning)
        return [document.body for document in documents]
