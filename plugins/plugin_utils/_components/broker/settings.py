"""What the user's variables ask of the broker."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from ....module_utils._errors import UpkeepError
from ..base.names import is_namespace_name

Intent = Literal["install", "remove", "leave"]

OPENSHIFT3_SELECTOR = {"node-role.kubernetes.io/master": "true"}


def intent(variables: Mapping[str, Any], platform: str) -> Intent:
    if variables.get("openshift_enable_service_catalog") is False:
        return "leave"
    install = variables.get("template_service_broker_install", platform == "openshift3")
    if not variables.get("template_service_broker_remove"):
        return "install" if install else "leave"
    if install:
        raise UpkeepError(
            "template_service_broker_remove and template_service_broker_install are both true. "
            "To remove the broker, also set template_service_broker_install=false."
        )
    return "remove"


def selector(given: Mapping[str, Any] | None, platform: str, live: dict[str, str]) -> dict[str, str]:
    """Where the pods go. With none given an installed broker stays where it is."""
    if platform == "openshift3":
        return OPENSHIFT3_SELECTOR
    if given is None:
        return live
    return {key: _label_value(key, value) for key, value in given.items()}


def template_namespaces(variables: Mapping[str, Any]) -> list[str]:
    names = [name.strip() for name in variables.get("openshift_template_service_broker_namespaces", ["openshift"])]
    for name in names:
        if not is_namespace_name(name):
            raise UpkeepError(
                f"openshift_template_service_broker_namespaces holds {name!r}, which is no namespace. "
                "Give a list, or names with commas between them."
            )
    return names


def _label_value(key: str, value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int):
        return str(value)
    raise UpkeepError(f'template_service_broker_selector: quote the value of {key} ("" for an empty one).')
