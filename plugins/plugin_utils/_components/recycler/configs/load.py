"""Tells which kind of config a file is."""

from __future__ import annotations

from .....module_utils._errors import UpkeepError
from ...._host.yaml_edit import YamlFile
from .base import ControllerConfig
from .kubeadm import KubeadmConfig
from .master import MasterConfig
from .static_pod import StaticPodConfig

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
