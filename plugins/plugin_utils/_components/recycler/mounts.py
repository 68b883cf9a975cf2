"""Which file of the host a path inside a container is."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any, NamedTuple


class Mount(NamedTuple):
    name: str
    path: str
    source: str | None  # None where the volume is not a folder or file of the host

    @classmethod
    def of(cls, name: object, path: object, source: object) -> Mount:
        return cls(str(name), posixpath.normpath(str(path)), posixpath.normpath(str(source)) if source else None)


def pod_mounts(volumes: Iterable[Any], volume_mounts: Iterable[Any]) -> list[Mount]:
    sources = {
        str(volume.get("name")): str(volume["hostPath"].get("path"))
        for volume in volumes
        if isinstance(volume, dict) and isinstance(volume.get("hostPath"), dict)
    }
    mounts = []
    for mount in volume_mounts:
        if isinstance(mount, dict):
            source = sources.get(str(mount.get("name")))
            below = source and posixpath.join(source, str(mount.get("subPath") or ""))
            mounts.append(Mount.of(mount.get("name"), mount.get("mountPath"), below))
    return mounts


def host_path(mounts: Iterable[Mount], path: str) -> str | None:
    inside = PurePosixPath(posixpath.normpath(path))
    covering = [mount for mount in mounts if inside.is_relative_to(mount.path)]
    innermost = max(covering, key=lambda mount: len(mount.path), default=None)
    if innermost is None or innermost.source is None:
        return None
    return str(innermost.source / inside.relative_to(innermost.path))
