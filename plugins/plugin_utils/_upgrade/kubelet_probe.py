"""Asks a kubeadm host how its kubelet is started and configured."""

from __future__ import annotations

from typing import Any

from .._host.shell import probe_secretly, role_script
from .host import named
from .kubelet import Kubelet
from .kubelet_unit import read_unit


def read_files(action: Any, *paths: str) -> dict[str, str]:
    return named(probe_secretly(action, role_script("preflight/read_files.sh"), list(filter(None, paths))), "file")


def read_kubelet(action: Any) -> Kubelet:
    unit = read_unit(probe_secretly(action, role_script("preflight/kubelet_unit.sh")))
    return Kubelet.read(unit, lambda *paths: read_files(action, *paths))
