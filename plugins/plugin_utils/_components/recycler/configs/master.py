"""The controller manager's flags on OpenShift 3."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass
from typing import Any

from .....module_utils._errors import UpkeepError
from ...._host.yaml_edit import YamlFile
from ..mounts import Mount
from .base import ControllerConfig, flag_name


@dataclass(frozen=True)
class MasterConfig(ControllerConfig):
    """OpenShift 3's master-config.yaml. Its controllers see its folder, and whatever else their pod mounts."""

    more_mounts: tuple[Mount, ...] = ()

    def _path(self, plugin: str) -> list[Any]:
        return [self.document, "kubernetesMasterConfig", "controllerArguments", flag_name(plugin)]

    def flag(self, plugin: str) -> str | None:
        value = self.file.get(self._path(plugin))
        last = value[-1] if isinstance(value, list) and value else value
        return str(last) if last else None

    def malformed(self, plugin: str) -> bool:
        return not isinstance(self.file.get(self._path(plugin)), list | None)

    def mounts(self) -> list[Mount]:
        folder = posixpath.dirname(self.file.name)
        return [Mount("master-config", folder, folder), *self.more_mounts]

    def _with_flag(self, plugin: str, path: str | None) -> YamlFile:
        if not self.file.get(self._path(plugin)[:2]):
            raise UpkeepError(f"{self.file.name} has no kubernetesMasterConfig, so it runs no controller manager.")
        return self.file.put(self._path(plugin), [path]) if path else self.file.remove(self._path(plugin))

    def _with_mount(self, path: str) -> YamlFile:
        raise UpkeepError(
            f"The controllers could not see {path}: their pod mounts {posixpath.dirname(self.file.name)}, "
            "the folder of master-config.yaml. Choose a dest in it."
        )

    def _without_mount(self) -> YamlFile:
        return self.file
