"""OpenShift 3.11 on RPM hosts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from .._host.shell import Command
from .._inventory.settings import Settings
from .base import Objection, Platform
from .versions import Version, find_version, image_version, plain_version

RELEASE = "3.11"
RPM_SUFFIXES = ("", "-hyperkube", "-node", "-clients")


class OpenShift3(Platform):
    name = "openshift3"
    programs = ("openshift",)
    node_program = "openshift"
    control_plane_files = ("apiserver.yaml", "controller.yaml")
    components = ("api", "controllers")
    component_label = "openshift.io/component"
    start_step = "static_pods"
    has_image_streams = True
    backs_up_etcd_hosts = True

    def program_version(self, output: str) -> str | None:
        """It also prints the versions of Kubernetes and etcd."""
        return plain_version("".join(re.findall(r"^openshift v.*", output, re.MULTILINE)))

    def is_target_image(self, image: str, target: str | None, wanted: str | None) -> bool:
        return image == wanted

    def image_floats(self, wanted: str | None) -> bool:
        return not image_version(wanted or "")

    def source(self, package_manager: str | None, binaries: str | None) -> str | None:
        return "yum"

    def release_refusal(self, installed: Version) -> str | None:
        if installed.release == RELEASE:
            return None
        return f"runs OpenShift {installed.release}. Take it to {RELEASE} with openshift-ansible first."

    def objections(self, settings: Settings, target: str | None) -> Iterator[Objection]:
        if not settings.deployment_type:
            yield Objection("inventory", "Set openshift_deployment_type to origin or openshift-enterprise.")
        if settings.kubernetes_version:
            message = "runs OpenShift. Set openshift_pkg_version in place of upkeep_kubernetes_version."
            yield Objection("inventory", message)
        version = find_version(settings.target_version)
        for release in {settings.release, version.release if version else RELEASE} - {RELEASE}:
            message = f"OpenShift {release} is asked for, but only patch upgrades of {RELEASE} are supported."
            yield Objection("platform", message)

    def node_unit(self, settings: Settings) -> str:
        return f"{settings.service}-node"

    def packages(self, settings: Settings) -> list[str]:
        return [f"{settings.service}{suffix}{settings.pkg_version}" for suffix in RPM_SUFFIXES]

    def etcd_members(self, groups: Mapping[str, Sequence[str]]) -> Sequence[str]:
        return groups.get("etcd") or groups.get("masters", ())[:1]

    def snapshot(self, file: str, node: str, static_pods: str) -> Command:
        return Command([file], "etcd_backup/openshift3_snapshot.sh")

    def download(self, settings: Settings, source: str, is_master: bool) -> list[Command]:
        images = ["node", "pod", *(["control-plane"] if is_master else [])]
        return [_packages("download", settings), *(_pull(settings, image) for image in images)]

    def prepare_control_plane(self, settings: Settings, source: str) -> list[Command]:
        """The kubelet may have collected the image, and must not have to pull it while the API server is down."""
        return [_pull(settings, "control-plane")]

    def install(self, settings: Settings, source: str, configures: bool) -> list[Command]:
        return [_packages("install", settings)]

    def check_installed(self, settings: Settings) -> list[Command]:
        version = str(settings.target_version)
        return [Command([version], "node_upgrade/openshift_version.sh", changes=False, title=f"check for {version}")]


def _packages(verb: str, settings: Settings) -> Command:
    title = f"{verb} the packages of {settings.service}{settings.pkg_version}"
    return Command(
        [verb, settings.service, str(settings.pkg_version)], "node_upgrade/openshift3_packages.sh", title=title
    )


def _pull(settings: Settings, component: str) -> Command:
    return Command(["crictl" if settings.use_crio else "docker", "pull", settings.images[component]])
