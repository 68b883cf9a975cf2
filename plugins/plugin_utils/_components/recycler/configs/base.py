"""What each kind of file can be asked, and the edit that is the same for all."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from .....module_utils._errors import UpkeepError
from ...._host.yaml_edit import YamlFile
from ..mounts import Mount, host_path

PLUGINS = ("nfs", "hostpath")
VOLUME = "recycler-pod-template"
Config = TypeVar("Config", bound="ControllerConfig")


def flag_name(plugin: str) -> str:
    return f"pv-recycler-pod-template-filepath-{plugin}"


@dataclass(frozen=True)
class ControllerConfig(ABC):
    """One document of a file. Edits return a new object."""

    file: YamlFile
    document: int

    @abstractmethod
    def flag(self, plugin: str) -> str | None:
        """The path that a flag names, as the controller sees it."""

    @abstractmethod
    def mounts(self) -> list[Mount]: ...

    @abstractmethod
    def _with_flag(self, plugin: str, path: str | None) -> YamlFile: ...

    @abstractmethod
    def _with_mount(self, path: str) -> YamlFile: ...

    @abstractmethod
    def _without_mount(self) -> YamlFile: ...

    def flags(self) -> dict[str, str]:
        return {plugin: path for plugin in PLUGINS if (path := self.flag(plugin))}

    def malformed(self, plugin: str) -> bool:
        return False

    def host_path(self, path: str) -> str | None:
        return host_path(self.mounts(), path)

    def edited(self: Config, dest: str, point: Iterable[str] = (), drop: Iterable[str] = ()) -> Config:
        """Points some plugins' flags at `dest`, drops others', and leaves our mount exactly if it is needed."""
        config, point = self, list(point)
        for plugin, path in [*((plugin, dest) for plugin in point), *((plugin, None) for plugin in drop)]:
            config = replace(config, file=config._with_flag(plugin, path))
        ours = next((mount for mount in config.mounts() if mount.name == VOLUME), None)
        if ours and ours.path not in config.flags().values():
            config, ours = replace(config, file=config._without_mount()), None
        if not point or config.host_path(dest) == dest:
            return config
        if taken := ours or next((mount for mount in config.mounts() if mount.path == dest), None):
            raise UpkeepError(
                f"{self.file.name}: cannot mount {dest}, because volume {taken.name} is in use for {taken.path}. "
                "Set both volume_plugins to one file, or mount the folder of dest yourself."
            )
        return replace(config, file=config._with_mount(dest))

    def _without_named(self, file: YamlFile, path: list[Any], name: str) -> YamlFile:
        for index in reversed(indexes_named(file.typed(path, list), name)):
            file = file.remove([*path, index])
        return file


def indexes_named(items: list[Any], name: str) -> list[int]:
    return [index for index, item in enumerate(items) if isinstance(item, dict) and item.get("name") == name]
