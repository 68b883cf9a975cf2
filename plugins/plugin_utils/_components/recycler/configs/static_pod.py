"""The controller manager's flags in its static pod."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from typing import Any

from .....module_utils._errors import UpkeepError
from ...._host.yaml_edit import YamlFile
from ..mounts import Mount, pod_mounts
from .base import VOLUME, ControllerConfig, flag_name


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
