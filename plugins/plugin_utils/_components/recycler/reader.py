"""Reads from a master all that the role's plan depends on."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from ..._host.files import HostFiles, IsAFolder
from ..._host.yaml_edit import YamlFile
from .configs.base import ControllerConfig
from .configs.load import load_config
from .configs.master import MasterConfig
from .mounts import pod_mounts
from .plan import Master


class Layout(NamedTuple):
    config: str
    dest: str


LAYOUTS = {
    "kubeadm": Layout(
        "/etc/kubernetes/manifests/kube-controller-manager.yaml", "/etc/kubernetes/recycler/recycler_pod.yaml"
    ),
    "openshift3": Layout("/etc/origin/master/master-config.yaml", "/etc/origin/master/recycler_pod.yaml"),
}
OPENSHIFT_CONTROLLERS = "/etc/origin/node/pods/controller.yaml"


def read_master(host: HostFiles, layout: Layout, cluster: ControllerConfig | None) -> Master:
    config = load_config(layout.config, host.require(layout.config))
    if isinstance(config, MasterConfig) and not all(map(config.host_path, config.flags().values())):
        pod = YamlFile(OPENSHIFT_CONTROLLERS, host.read(OPENSHIFT_CONTROLLERS) or "")
        volumes = pod.typed([0, "spec", "volumes"], list)
        mounts = pod_mounts(volumes, pod.typed([0, "spec", "containers", 0, "volumeMounts"], list))
        config = replace(config, more_mounts=tuple(mounts))
    named = {one.host_path(path) for one in (config, cluster) if one for path in one.flags().values()}
    files = {path: _read_named(host, path) for path in named if path and path != layout.dest}
    return Master(
        layout.dest, config, cluster, {**files, layout.dest: host.read(layout.dest, errors="surrogateescape")}
    )


def _read_named(host: HostFiles, path: str) -> str | None:
    try:
        return host.read(path, errors="surrogateescape")
    except IsAFolder:  # what a container runtime makes of a missing file that a pod mounts
        return None
