"""Where the pod template may not go."""

from __future__ import annotations

import posixpath

from ....module_utils._errors import UpkeepError
from .configs.base import ControllerConfig
from .configs.static_pod import StaticPodConfig

STATIC_POD_FOLDERS = ("/etc/kubernetes/manifests", "/etc/origin/node/pods")


def check_dest(dest: str, config: ControllerConfig | None) -> None:
    """Refuses a place where the template would do harm."""
    folders = list(STATIC_POD_FOLDERS)
    if config and dest == config.file.name:
        raise UpkeepError(f"dest and controller_config are both {dest}. The pod template needs a file of its own.")
    if isinstance(config, StaticPodConfig):
        folders.append(posixpath.dirname(config.file.name))
    if posixpath.dirname(dest) in folders:
        raise UpkeepError(f"{dest} is among the static pods, where the kubelet would run it. Choose another folder.")
