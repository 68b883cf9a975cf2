"""The work of the template_service_broker role."""

from __future__ import annotations

from ..module_utils._kube.objects import Json
from ..plugin_utils._components.base.action import ComponentAction
from ..plugin_utils._components.base.run import Run
from ..plugin_utils._components.broker import lifecycle, settings


class ActionModule(ComponentAction):
    role = "template_service_broker"

    def manage(self, run: Run, variables: Json) -> None:
        intent = settings.intent(variables, self.cluster.platform)
        if intent == "install":
            default = self.cluster.settings.images["template-service-broker"]
            image = variables.get("template_service_broker_image", default)
            lifecycle.install(run, variables, self.cluster.platform, image.strip())
        elif intent == "remove":
            lifecycle.remove(run)
