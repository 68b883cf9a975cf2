"""The work of the template_service_broker role."""

from __future__ import annotations

from typing import ClassVar

from ..module_utils._kube.objects import Json
from ..plugin_utils._components.base.action import ComponentAction
from ..plugin_utils._components.base.run import Run
from ..plugin_utils._components.broker import lifecycle, settings


class ActionModule(ComponentAction):
    role = "template_service_broker"
    argument_spec: ClassVar[Json] = {
        "platform": {"type": "str", "required": True},
        "default_image": {"type": "str", "required": True},
    }

    def manage(self, run: Run, variables: Json) -> None:
        intent = settings.intent(variables, self.params["platform"])
        if intent == "install":
            image = variables.get("template_service_broker_image", self.params["default_image"])
            lifecycle.install(run, variables, self.params["platform"], image.strip())
        elif intent == "remove":
            lifecycle.remove(run)
