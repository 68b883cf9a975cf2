"""All that configures a host's kubelet, wherever its installer has put it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .host import KUBELET_CONFIG, STATIC_POD_FOLDER, HostFacts, load_mapping
from .kubelet_unit import KubeletUnit


@dataclass
class Kubelet:
    unit: KubeletUnit
    config_file: str
    configs: dict[str, dict[str, Any]]  # by file: that of --config, then the drop-ins of --config-dir

    @classmethod
    def read(cls, unit: KubeletUnit, read_files: Callable[..., Mapping[str, str]]) -> Kubelet:
        config_file = unit.value("--config") or KUBELET_CONFIG
        files = read_files(config_file, unit.value("--config-dir"))
        wanted = [path for path in files if path == config_file or path.endswith(".conf")]
        return cls(unit, config_file, {path: load_mapping(files[path]) for path in wanted})

    def setting(self, field: str, flag: str) -> tuple[Any, str] | None:
        """Its value and the file that has the last word on it."""
        given = [(config[field], path) for path, config in self.configs.items() if field in config]
        given += [(each.value, each.source) for each in self.unit.flags if each.name == flag]
        return given[-1] if given else None

    def text(self, field: str, flag: str) -> str:
        return str((self.setting(field, flag) or ("",))[0] or "")

    def describe(self, host: HostFacts) -> None:
        host.kubelet_program = self.unit.program
        host.kubelet_files = [*self.configs, *self.unit.files] or host.kubelet_files
        host.static_pod_folder = self.text("staticPodPath", "--pod-manifest-path").rstrip("/") or STATIC_POD_FOLDER
