"""The three kinds of file that give a controller manager its flags."""

from __future__ import annotations

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ....module_utils._errors import UpkeepError
from ..._host.yaml_edit import YamlFile
from .mounts import Mount, host_path, pod_mounts

PLUGINS = ("nfs", "hostpath")
VOLUME = "recycler-pod-template"
STATIC_POD_FOLDERS = ("/etc/kubernetes/manifests", "/etc/origin/node/pods")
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
        for index in reversed(_named(file.typed(path, list), name)):
            file = file.remove([*path, index])
        return file


def _named(items: list[Any], name: str) -> list[int]:
    return [index for index, item in enumerate(items) if isinstance(item, dict) and item.get("name") == name]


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


class StaticPodConfig(ControllerConfig):
    """The manifest of kube-controller-manager."""

    def _container(self) -> list[Any]:
        path: list[Any] = [self.document, "spec", "containers"]
        for index in range(len(self.file.typed(path, list))):
            words = self.file.typed([*path, index, "command"], list) + self.file.typed([*path, index, "args"], list)
            programs = [posixpath.basename(str(word)) for word in words]
            named = self.file.get([*path, index, "name"]) == "kube-controller-manager"
            if "kube-controller-manager" in programs or (named and not self.file.get([*path, index, "command"])):
                return [*path, index]
        raise UpkeepError(
            f"{self.file.name} is a Pod, but no container runs kube-controller-manager with its flags as list items. "
            "On OpenShift 3, give master-config.yaml."
        )

    def _occurrences(self, plugin: str) -> list[tuple[list[Any], int, str]]:
        """Each use of a flag: the path of its word, how many words it takes, and its value."""
        found, container = [], self._container()
        for field in ("command", "args"):
            words = [str(word) for word in self.file.typed([*container, field], list)]
            for index, word in enumerate(words):
                name, equals, value = word.partition("=")
                if name.replace("_", "-") == f"--{flag_name(plugin)}":
                    following = [] if equals else words[index + 1 : index + 2]
                    found.append(([*container, field, index], 1 + len(following), value or "".join(following)))
        return found

    def flag(self, plugin: str) -> str | None:
        occurrences = self._occurrences(plugin)
        return (occurrences[-1][2] or None) if occurrences else None

    def mounts(self) -> list[Mount]:
        volumes = self.file.typed([self.document, "spec", "volumes"], list)
        return pod_mounts(volumes, self.file.typed([*self._container(), "volumeMounts"], list))

    def _with_flag(self, plugin: str, path: str | None) -> YamlFile:
        file, occurrences = self.file, self._occurrences(plugin)
        word = f"--{flag_name(plugin)}={path}"
        if path is None:
            for where, words, _ in reversed(occurrences):
                for _ in range(words):
                    file = file.remove(where)
            return file
        if occurrences:  # the last one counts
            where, words, _ = occurrences[-1]
            return file.put(where, word) if words == 1 else file.put([*where[:-1], where[-1] + 1], path)
        container = self._container()
        in_command = file.get([*container, "command"]) and not file.get([*container, "args"])
        return file.append([*container, "command" if in_command else "args"], word)

    def _with_mount(self, path: str) -> YamlFile:
        volume = {"hostPath": {"path": path, "type": "File"}, "name": VOLUME}
        mount = {"mountPath": path, "name": VOLUME, "readOnly": True}
        file = self._without_mount().append([self.document, "spec", "volumes"], volume)
        return file.append([*self._container(), "volumeMounts"], mount)

    def _without_mount(self) -> YamlFile:
        file = self._without_named(self.file, [self.document, "spec", "volumes"], VOLUME)
        return self._without_named(file, [*self._container(), "volumeMounts"], VOLUME)

    def annotation(self, key: str) -> str | None:
        return self.file.typed([self.document, "metadata", "annotations"], dict).get(key) or None

    def annotated(self, key: str, value: str | None) -> StaticPodConfig:
        path: list[Any] = [self.document, "metadata", "annotations", key]
        return replace(self, file=self.file.put(path, value) if value else self.file.remove(path))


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
        found = _named(self.file.typed(args, list), flag_name(plugin))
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


KINDS: dict[str, type[ControllerConfig]] = {
    "MasterConfig": MasterConfig,
    "Pod": StaticPodConfig,
    "ClusterConfiguration": KubeadmConfig,
}


def load_config(name: str, text: str) -> ControllerConfig:
    file = YamlFile(name, text)
    kinds = [str(document.get("kind")) if isinstance(document, dict) else "None" for document in file.documents]
    known = [index for index, kind in enumerate(kinds) if kind in KINDS]
    if len(known) != 1:
        found = ", ".join(kind for kind in kinds[:5] if kind != "None") or "no kind"
        raise UpkeepError(f"{name} must hold exactly one MasterConfig, Pod or ClusterConfiguration; found {found}.")
    return KINDS[kinds[known[0]]](file, known[0])


def check_dest(dest: str, config: ControllerConfig | None) -> None:
    """Refuses a place where the template would do harm."""
    folders = list(STATIC_POD_FOLDERS)
    if config and dest == config.file.name:
        raise UpkeepError(f"dest and controller_config are both {dest}. The pod template needs a file of its own.")
    if isinstance(config, StaticPodConfig):
        folders.append(posixpath.dirname(config.file.name))
    if posixpath.dirname(dest) in folders:
        raise UpkeepError(f"{dest} is among the static pods, where the kubelet would run it. Choose another folder.")
