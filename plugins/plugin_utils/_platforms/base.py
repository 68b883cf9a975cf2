"""What the upgrade asks of a platform. The answers here are those for a host that is of none."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...module_utils._errors import UpkeepError
from .._host.shell import Command
from .._inventory.settings import Settings
from .versions import Version, image_version, plain_version


class Objection(NamedTuple):
    """To a host's settings, under one of preflight's checks."""

    check: str
    message: str
    blocks: bool = True


class Platform:
    name = "none"
    programs: tuple[str, ...] = ()
    node_program = "kubelet"  # the one whose version is the host's
    control_plane_files: tuple[str, ...] = ()  # of the static pods
    components: tuple[str, ...] = ()  # of the control plane, as values of `component_label`
    component_label = "component"
    start_step = ""  # the task file of control_plane_upgrade that starts the new control plane
    nodes_report_version = False  # whether a Node's kubeletVersion tells one patch from another
    has_kubeadm_config = False  # from which kubeadm writes the static pods, the kubelet's file and kube-proxy
    has_image_streams = False  # which give the network's DaemonSets their image
    backs_up_etcd_hosts = False  # and not only masters
    can_undo = False  # the upgrade of a node

    def program_version(self, output: str) -> str | None:
        return plain_version(output)

    def is_target_image(self, image: str, target: str | None, wanted: str | None) -> bool:
        return image_version(image) == target

    def image_floats(self, wanted: str | None) -> bool:
        """Whether the control plane's image keeps its name from one version to the next."""
        return False

    def source(self, package_manager: str | None, binaries: str | None) -> str | None:
        """Of new programs: apt, dnf, yum or binaries."""
        return "binaries" if binaries else package_manager

    def release_refusal(self, installed: Version) -> str | None:
        return None

    def objections(self, settings: Settings, target: str | None) -> Iterator[Objection]:
        yield from ()

    def renews_certificate(self, settings: Settings, path: str) -> bool:
        """When the control plane is upgraded."""
        return False

    def node_unit(self, settings: Settings) -> str:
        """The systemd unit that runs the kubelet."""
        return "kubelet"

    def packages(self, settings: Settings) -> list[str]:
        return list(self.programs)

    def etcd_members(self, groups: Mapping[str, Sequence[str]]) -> Sequence[str]:
        """The hosts that can take a snapshot."""
        return groups.get("masters", ())

    def snapshot(self, file: str, node: str, static_pods: str) -> Command:
        raise UpkeepError(f"{node} is neither a kubeadm nor an OpenShift 3 host, so its etcd cannot be backed up.")

    def download(self, settings: Settings, source: str, is_master: bool) -> list[Command]:
        return []

    def prepare_control_plane(self, settings: Settings, source: str) -> list[Command]:
        return []

    def start_control_plane(self, settings: Settings, kubeadm: Sequence[str]) -> list[Command]:
        return []

    def install(self, settings: Settings, source: str, configures: bool) -> list[Command]:
        """They print `stopped at` or `restarted at`, with the host's clock. `configures` is about the kubelet."""
        return []

    def check_installed(self, settings: Settings) -> list[Command]:
        """Needed where Nodes do not report the version."""
        return []
