"""The flags that kubeadm gives the next static pod."""

from __future__ import annotations

from typing import Any

from ...._host.yaml_edit import YamlFile
from ..mounts import Mount
from .base import VOLUME, ControllerConfig, flag_name, indexes_named


class KubeadmConfig(ControllerConfig):
    """kubeadm's ClusterConfiguration. Up to v1beta3 extraArgs is a mapping, and after that a list."""

    def _path(self, field: str) -> list[Any]:
        return [self.document, "controllerManager", field]

    def _args_are_a_list(self) -> bool:
        version = str(self.file.get([self.document, "apiVersion"]))
        return not version.endswith(("/v1beta1", "/v1beta2", "/v1beta3"))

    def _value_path(self, plugin: str) -> list[Any] | None:
        args = self._path("extraArgs")
        if not self._args_are_a_list():
            return [*args, flag_name(plugin)] if flag_name(plugin) in self.file.typed(args, dict) else None
        found = indexes_named(self.file.typed(args, list), flag_name(plugin))
        return [*args, found[-1], "value"] if found else None

    def flag(self, plugin: str) -> str | None:
        path = self._value_path(plugin)
        value = path and self.file.get(path)
        return str(value) if value else None

    def mounts(self) -> list[Mount]:
        certificates = self.file.get([self.document, "certificatesDir"]) or "/etc/kubernetes/pki"
        extra = [
            Mount.of(volume.get("name"), volume.get("mountPath"), volume.get("hostPath"))
            for volume in self.file.typed(self._path("extraVolumes"), list)
            if isinstance(volume, dict)
        ]
        return [*(Mount.of("", folder, folder) for folder in (certificates, "/etc/ssl/certs")), *extra]

    def _with_flag(self, plugin: str, path: str | None) -> YamlFile:
        args, name = self._path("extraArgs"), flag_name(plugin)
        if not self._args_are_a_list():
            return self.file.put([*args, name], path) if path else self.file.remove([*args, name])
        if path is None:
            return self._without_named(self.file, args, name)
        existing = self._value_path(plugin)
        return self.file.put(existing, path) if existing else self.file.append(args, {"name": name, "value": path})

    def _with_mount(self, path: str) -> YamlFile:
        volume = {"name": VOLUME, "hostPath": path, "mountPath": path, "readOnly": True, "pathType": "File"}
        return self.file.append(self._path("extraVolumes"), volume)

    def _without_mount(self) -> YamlFile:
        return self._without_named(self.file, self._path("extraVolumes"), VOLUME)
