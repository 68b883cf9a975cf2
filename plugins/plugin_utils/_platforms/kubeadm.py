"""Clusters that kubeadm made."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...module_utils._errors import UpkeepError
from .._host.shell import Command
from .._inventory.lookup import VERSION
from .._inventory.settings import Settings
from .base import Objection, Platform
from .kubeadm_args import flags_of

PROGRAMS = ("kubeadm", "kubelet", "kubectl")
SUFFIXES = ("", ".sha256")
BINARY_FILES = tuple(program + suffix for program in PROGRAMS for suffix in SUFFIXES)
UPGRADE = ["kubeadm", "upgrade"]
RESTART = "systemctl daemon-reload && systemctl restart kubelet && date '+restarted at %s'"


class Kubeadm(Platform):
    name = "kubeadm"
    programs = PROGRAMS
    control_plane_files = ("kube-apiserver.yaml", "kube-controller-manager.yaml", "kube-scheduler.yaml")
    components = ("kube-apiserver", "kube-controller-manager", "kube-scheduler")
    start_step = "kubeadm"
    nodes_report_version = True
    has_kubeadm_config = True
    can_undo = True

    def objections(self, settings: Settings, target: str | None) -> Iterator[Objection]:
        if settings.openshift_version and not target:
            message = "is a kubeadm host, so it keeps its version until upkeep_kubernetes_version is set."
            yield Objection("inventory", message, blocks=False)
        if settings.via and settings.binaries_pattern and VERSION not in settings.binaries_pattern:
            message = f"upkeep_kubernetes_via needs a folder for each version. Put {VERSION} in"
            yield Objection("inventory", f"{message} upkeep_kubernetes_binaries, where the number goes.")
        try:
            flags_of(settings.kubeadm_args)
        except UpkeepError as error:
            yield Objection("inventory", error.message)

    def renews_certificate(self, settings: Settings, path: str) -> bool:
        return "--certificate-renewal=false" not in settings.kubeadm_args and not path.endswith("ca.crt")

    def snapshot(self, file: str, node: str, static_pods: str) -> Command:
        return Command([file, node, static_pods], "etcd_backup/kubeadm_snapshot.sh")

    def download(self, settings: Settings, source: str, is_master: bool) -> list[Command]:
        return [packaged("download", settings, source, *PROGRAMS)]

    def prepare_control_plane(self, settings: Settings, source: str) -> list[Command]:
        # The backup uses kubectl, which may be only one minor behind the API server.
        is_on_the_way = settings.target_version in settings.via
        return [packaged("install", settings, source, "kubeadm", *["kubectl"] * is_on_the_way)]

    def start_control_plane(self, settings: Settings, kubeadm: Sequence[str]) -> list[Command]:
        return [_upgrade(*kubeadm)]

    def install(self, settings: Settings, source: str, configures: bool) -> list[Command]:
        configure = configure_node(settings, source) if configures else []
        programs = packaged("install", settings, source, "kubeadm", "kubectl", "kubelet")
        return [*configure, programs, Command(["sh", "-c", RESTART], title="restart the kubelet")]


def configure_node(settings: Settings, source: str) -> list[Command]:
    return [packaged("install", settings, source, "kubeadm"), _upgrade("node")]


def remove_downloads(settings: Settings) -> Command:
    """Of the versions on the way."""
    return Command(["rm", "-rf", *(binaries_folder(settings.at(version)) for version in settings.via)])


def binaries_folder(settings: Settings) -> str:
    """Where binaries.sh looks for them on a host."""
    return f"/var/cache/upkeep/{settings.target_version}"


def binary_url(settings: Settings, file: str) -> str:
    return f"{str(settings.binaries).rstrip('/')}/{file}"


def packaged(verb: str, settings: Settings, source: str, *programs: str) -> Command:
    """`verb` is download or install."""
    title = f"{verb} {', '.join(programs)} {settings.target_version} from {source}"
    verb += "-via" * (settings.target_version in settings.via)
    return Command([verb, str(settings.target_version), *programs], f"node_upgrade/{source}.sh", title=title)


def _upgrade(*words: str) -> Command:
    """Without upkeep_kubeadm_args, as only the new kubeadm can say which of them it takes."""
    return Command([*UPGRADE, *words], title=" ".join([*UPGRADE, *words]))
