"""One host, as roles/preflight/files/examine.sh saw it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from .._inventory.node_hosts import GROUPS
from .._platforms.base import Platform
from .._platforms.detect import PLATFORMS
from .._platforms.versions import find_version, image_tag, parse

# Where kubeadm and its packages put things.
KUBELET_PROGRAM = "/usr/bin/kubelet"
KUBELET_CONFIG = "/var/lib/kubelet/config.yaml"
KUBEADM_FLAGS = "/var/lib/kubelet/kubeadm-flags.env"
STATIC_POD_FOLDER = "/etc/kubernetes/manifests"


@dataclass
class HostFacts:
    """Small and free of secrets, as it travels in a task's result."""

    name: str
    node_name: str
    platform: str
    roles: list[str]  # of masters, etcd and nodes
    target: str | None = None
    control_plane_image: str | None = None  # the one wanted, on OpenShift
    installed: dict[str, str | None] = field(default_factory=dict)
    control_plane: dict[str, str] = field(default_factory=dict)  # static pod file: image
    source: str | None = None  # of new programs: apt, dnf, yum or binaries
    kubelet_config: dict[str, Any] = field(default_factory=dict)  # the fields of config.yaml that may be hand edits
    interrupted: bool = False  # an upgrade was at work here a short while ago
    hooks: dict[str, str] = field(default_factory=dict)  # the task files of those that are set
    reboots: bool = False  # with a new control plane
    # On a kubeadm host, as the kubelet and its unit give them.
    kubelet_program: str = KUBELET_PROGRAM
    # Those that exist of its config file and drop-ins, its unit and drop-ins, and its environment files.
    kubelet_files: list[str] = field(default_factory=lambda: [KUBELET_CONFIG, KUBEADM_FLAGS])
    static_pod_folder: str = STATIC_POD_FOLDER
    program_paths: dict[str, str] = field(default_factory=dict)  # of the installed kubeadm and kubectl
    skipped_phases: list[str] = field(default_factory=list)  # by `kubeadm upgrade apply` or `node`
    ask_again: bool = False  # a check could not run, and is tried again after the download
    via: list[str] = field(default_factory=list)  # upkeep_kubernetes_via

    def program(self, name: str) -> str:
        return self.kubelet_program if name == "kubelet" else self.program_paths.get(name, name)

    @property
    def traits(self) -> Platform:
        return PLATFORMS[self.platform]

    @property
    def is_master(self) -> bool:
        return "masters" in self.roles

    @property
    def is_node(self) -> bool:
        return self.is_master or "nodes" in self.roles

    @property
    def version(self) -> str | None:
        return self.installed.get(self.traits.node_program)

    @property
    def versions_ahead(self) -> list[str]:
        """Those on the way to the target that this host may still need."""
        if not (self.is_node and (kubelet := find_version(self.version))):
            return []
        ahead = [version for version in map(parse, self.via) if kubelet < version < parse(self.target)]
        if not self.is_master:
            return [str(version) for version in ahead if version.minor > kubelet.minor]
        running = [find_version(image_tag(image)) or kubelet for image in self.control_plane.values()]
        return [str(version) for version in ahead if version >= max(running, default=kubelet)]

    @property
    def programs_are_old(self) -> bool:
        return bool(self.target) and self.is_node and any(found != self.target for found in self.installed.values())

    def is_target_image(self, image: str) -> bool:
        return self.traits.is_target_image(image, self.target, self.control_plane_image)

    @property
    def control_plane_is_old(self) -> bool:
        if not (self.target and self.is_master):
            return False
        # A tag such as v3.11 moves, so there the packages have to tell.
        floating = self.traits.image_floats(self.control_plane_image)
        return not all(map(self.is_target_image, self.control_plane.values())) or (floating and self.programs_are_old)


def roles_of(groups: Collection[str]) -> list[str]:
    return [group for group in GROUPS if group in groups]


def describe(host: HostFacts, found: Mapping[str, str], binaries: str | None) -> None:
    """Fill in what the probe found."""
    host.interrupted = "interrupted" in found
    traits = host.traits
    host.installed = {name: traits.program_version(found.get(f"version {name}", "")) for name in traits.programs}
    host.program_paths = {name: path.strip() for name, path in named(found, "path").items() if path.strip()}
    host.source = traits.source(found.get("package manager", "").strip() or None, binaries)
    pods = static_pods(found)
    host.control_plane = {
        file: main_container(pods[file]).get("image", "") for file in traits.control_plane_files if file in pods
    }


def named(found: Mapping[str, str], prefix: str) -> dict[str, str]:
    """The sections called `PREFIX something`, by that something."""
    return {name.removeprefix(f"{prefix} "): text for name, text in found.items() if name.startswith(f"{prefix} ")}


def static_pods(found: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    return {path.rpartition("/")[2]: load_mapping(text) for path, text in named(found, "pod").items()}


def main_container(pod: Mapping[str, Any]) -> dict[str, Any]:
    """Empty for a manifest that a full disk has cut short."""
    match pod:
        case {"spec": {"containers": [dict() as container, *_]}}:
            return container
    return {}


def load_mapping(text: str) -> dict[str, Any]:
    """Empty for anything but a YAML mapping: a stray file can hold anything."""
    try:
        loaded = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError):
        return {}
    return loaded if isinstance(loaded, dict) else {}


def load_documents(text: str) -> list[Any]:
    """None for a file that is not YAML: the program that reads it will say so."""
    try:
        return list(yaml.safe_load_all(text))
    except (yaml.YAMLError, ValueError):
        return []
