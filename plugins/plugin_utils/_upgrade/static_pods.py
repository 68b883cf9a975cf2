"""Which pods make up the control plane."""

from __future__ import annotations

from collections.abc import Iterable

from ...module_utils._kube.objects import Json, dig
from .._platforms.detect import PLATFORMS


def image_of(pod: Json) -> str:
    return str(pod["spec"]["containers"][0]["image"])


def component_of(pod: Json, platform: str) -> str | None:
    label: str | None = dig(pod, "metadata", "labels", PLATFORMS[platform].component_label)
    return label if pod["metadata"]["namespace"] == "kube-system" else None


def control_plane_pods(pods: Iterable[Json], platform: str) -> list[Json]:
    return [pod for pod in pods if component_of(pod, platform) in PLATFORMS[platform].components]
