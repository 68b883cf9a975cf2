"""OpenShift 3.11's routers and registry, which openshift-ansible calls hosted: which of them get which image."""

from __future__ import annotations

import re

from ...module_utils._kube.objects import Json, dig
from .._inventory import values
from .._inventory.lookup import Lookup, is_set, read_variable
from .._inventory.settings import REGISTRIES, Settings
from .deployment_config import container_of
from .versions import image_tag

COMPONENTS = {"router": "haproxy-router", "registry": "docker-registry"}
_VARIABLES = {
    "router": ("openshift_hosted_manage_router", "openshift_hosted_router_registryurl"),
    "registry": ("openshift_hosted_manage_registry", "openshift_hosted_registry_registryurl"),
}
_RELEASE_TAG = re.compile(r"v3\.\d+(\.\d+)*(-\d+)?|latest")


def part_of(config: Json) -> str | None:
    """`router` or `registry`, for a DeploymentConfig that is one."""
    if (config["metadata"]["namespace"], config["metadata"]["name"]) == ("default", "docker-registry"):
        return "registry"
    return "router" if "router" in (dig(config, "spec", "template", "metadata", "labels") or {}) else None


def wanted_images(settings: Settings, lookup: Lookup) -> dict[str, str]:
    """By part, for those that the inventory leaves to the installer."""
    images = {}
    for part, (switch, pattern) in _VARIABLES.items():
        if read_variable(lookup, switch, values.boolean, True):
            given = values.uncommented(lookup(pattern))
            images[part] = _image(settings, part, values.text(given) if is_set(given) else None)
    return images


def reason_to_leave(config: Json, part: str, wanted: str, settings: Settings) -> str | None:
    """Reads on from the DeploymentConfig's name."""
    container = container_of(config)
    triggers = config["spec"].get("triggers") or ()
    automatic = [each["imageChangeParams"] for each in triggers if dig(each, "imageChangeParams", "automatic")]
    if any(container["name"] in (each.get("containerNames") or ()) for each in automatic):
        return "takes its image from an image stream"
    if container["image"] != wanted and not _is_openshifts(container["image"], part, [wanted, _image(settings, part)]):
        return "has a custom image"
    if config["spec"].get("paused"):
        return "is paused"
    return None if any(each["type"] == "ConfigChange" for each in triggers) else "has no ConfigChange trigger"


def _image(settings: Settings, part: str, pattern: str | None = None) -> str:
    pattern = pattern or settings.image_pattern or REGISTRIES[settings.deployment_type or "origin"]
    return pattern.replace("${component}", COMPONENTS[part]).replace("${version}", str(settings.image_tag))


def _is_openshifts(image: str, part: str, of_inventory: list[str]) -> bool:
    """A release's tag of the inventory's repositories, or of OpenShift's own on any registry. A digest is a pin."""
    own = rf"(.*/)?(openshift/origin|openshift3/ose)-{COMPONENTS[part]}"
    is_known = _repository(image) in map(_repository, of_inventory) or re.fullmatch(own, _repository(image))
    return bool(is_known and "@" not in image and _RELEASE_TAG.fullmatch(image_tag(image) or "latest"))


def _repository(image: str) -> str:
    return image.partition("@")[0].removesuffix(f":{image_tag(image)}")
