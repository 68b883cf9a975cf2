"""The upgrade's settings, read from a host's variables in this one place."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...module_utils._errors import UpkeepError
from ...module_utils._maintenance.limits import Limits
from .known_variables import HOOKS, SERVICES, VARIABLES
from .lookup import VERSION, Lookup, locate, read_variable

DEFAULT_DRAIN_TIMEOUT = 1800
DEFAULT_WAIT_TIMEOUT = 300
COMPONENTS = ("control-plane", "node", "pod", "recycler", "template-service-broker")
REGISTRIES = {
    "origin": "quay.io/openshift/origin-${component}:${version}",
    "openshift-enterprise": "registry.redhat.io/openshift3/ose-${component}:${version}",
}


@dataclass
class Settings:
    kubernetes_version: str | None = None
    via: list[str] = field(default_factory=list)
    binaries_pattern: str | None = None
    kubeadm_args: list[str] = field(default_factory=list)
    backup_dir: str = "/var/backups/upkeep"
    deployment_type: str | None = None
    release: str = "3.11"
    image_tag: str | None = None
    pkg_version: str | None = None
    image_pattern: str | None = None
    use_crio: bool = False
    api_port: int = 8443
    node_name: str | None = None
    schedulable: bool = True
    nodes_serial: list[int | str] = field(default_factory=lambda: [1])
    nodes_max_fail_percentage: int = 0
    nodes_label: str | None = None
    drain_timeout: int = DEFAULT_DRAIN_TIMEOUT
    wait_timeout: int = DEFAULT_WAIT_TIMEOUT
    ignored_workloads: list[str] = field(default_factory=list)
    stop_at: str | None = None
    health_checks: list[dict[str, Any]] = field(default_factory=list)
    restart_mode: str = "services"
    disabled_checks: list[str] = field(default_factory=list)
    certificate_days: int = 183
    certificate_fail: bool = True
    etcd_backup: bool = True
    master_pre_hook: str | None = None
    master_hook: str | None = None
    master_post_hook: str | None = None
    node_pre_drain_hook: str | None = None
    node_pre_hook: str | None = None
    node_hook: str | None = None
    node_post_hook: str | None = None
    # These follow from the above.
    openshift_version: str | None = None
    target_version: str | None = None
    service: str = "origin"
    images: dict[str, str] = field(default_factory=dict)  # by component
    # Variables that are set to no effect.
    not_honoured: list[str] = field(default_factory=list)
    misspelt: dict[str, str] = field(default_factory=dict)

    def at(self, version: str | None) -> Settings:
        """For the step to the target, or to a version on the way."""
        return replace(self, target_version=version)

    @property
    def binaries(self) -> str | None:
        return self.binaries_pattern and self.binaries_pattern.replace(VERSION, str(self.target_version))

    @property
    def binaries_are_remote(self) -> bool:
        return "://" in (self.binaries or "")

    @property
    def limits(self) -> Limits:
        return Limits(
            self.wait_timeout,
            self.drain_timeout,
            self.ignored_workloads,
            to_wait_longer="raise openshift_upgrade_nodes_drain_timeout",
            to_ignore="name the workload in upkeep_ignore_workloads",
        )

    @property
    def hooks(self) -> dict[str, str]:
        """The task files of those that are set."""
        return {key: path for key in HOOKS.values() if (path := getattr(self, key))}


def read_settings(lookup: Lookup, platform: str, folders: Sequence[Path] = ()) -> Settings:
    """Typed settings, or one error that lists every bad value. Relative paths are sought in `folders`."""
    given = _typed(lookup)
    for key in given.keys() & {*HOOKS.values(), "binaries_pattern"}:
        if given[key] and not (key == "binaries_pattern" and "://" in given[key]):
            given[key] = locate(given[key], folders, given.get("kubernetes_version", VERSION))
    settings = Settings(**given)
    settings.via = _via(settings) if platform == "kubeadm" else []
    _complete_openshift_versions(settings)
    settings.target_version = settings.openshift_version if platform == "openshift3" else settings.kubernetes_version
    settings.drain_timeout = settings.drain_timeout or DEFAULT_DRAIN_TIMEOUT
    deployment_type = settings.deployment_type or "origin"
    settings.service = SERVICES[deployment_type]
    pattern = (settings.image_pattern or REGISTRIES[deployment_type]).replace("${version}", str(settings.image_tag))
    settings.images = {name: pattern.replace("${component}", name) for name in COMPONENTS}
    return settings


def _typed(lookup: Lookup) -> dict[str, Any]:
    given, errors = {}, []
    for name, variable in VARIABLES.items():
        try:
            if (value := read_variable(lookup, name, variable.convert, None)) is not None:
                given[variable.key] = value
        except UpkeepError as error:
            errors.append(error.message)
    if errors:
        raise UpkeepError("\n".join(errors))
    return given


def _via(settings: Settings) -> list[str]:
    """Without a target there is no way. People list the target too."""
    target = settings.kubernetes_version
    via = [version for version in settings.via if target and version != target]
    minors = [tuple(map(int, str(version).split(".")[:2])) for version in (*via, target) if via]
    if minors != sorted(set(minors)):
        raise UpkeepError(
            f"upkeep_kubernetes_via is {', '.join(via)}, but must have one version for each minor, "
            f"and all below that of {target}."
        )
    return via


def _complete_openshift_versions(settings: Settings) -> None:
    """A full package version implies the image tag, and the reverse."""
    tag, package = settings.image_tag, settings.pkg_version
    full = {found[1] for given in (tag, package) if (found := re.match(r"[v-]?(\d+\.\d+\.\d+)", given or ""))}
    if len(full) > 1:
        raise UpkeepError(f"openshift_image_tag is {tag}, but openshift_pkg_version is {package}. Make them agree.")
    version = next(iter(full), None)
    if version and version not in (package or ""):
        package = f"-{version}"
    settings.openshift_version = version
    settings.image_tag = tag or f"v{version or settings.release}"
    settings.pkg_version = package or f"-{settings.release}*"
