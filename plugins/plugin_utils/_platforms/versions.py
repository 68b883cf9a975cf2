"""Versions, as programs, Nodes and images spell them."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...module_utils._kube.objects import Json, dig


class Version(NamedTuple):
    major: int
    minor: int
    patch: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"

    @property
    def release(self) -> str:
        return f"{self.major}.{self.minor}"


def find_version(text: str | None) -> Version | None:
    """The first full version in the text, without any suffix."""
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", text or "")
    return Version(*map(int, found.groups())) if found else None


def plain_version(text: str | None) -> str | None:
    version = find_version(text)
    return str(version) if version else None


def parse(version: str | None) -> Version:
    """Of what is known to be a version."""
    return Version(*map(int, str(version).split(".")))


def kubelet_version(node: Json | None) -> str | None:
    """As the Node reports it, with any suffix."""
    version: str | None = dig(node, "status", "nodeInfo", "kubeletVersion")
    return version


def image_tag(image: str) -> str:
    return image.partition("@")[0].rpartition("/")[2].partition(":")[2]


def image_version(image: str) -> str | None:
    return plain_version(image_tag(image))
