"""Diffs for --diff. A configuration shows only the recycler's flags, as its other lines may hold passwords."""

from __future__ import annotations

from .configs.base import VOLUME, ControllerConfig, flag_name
from .pod_file import readable

Diff = list[dict[str, str]]


def of_text(name: str, before: str | None, after: str | None) -> Diff:
    if before == after:
        return []
    return [{"before_header": name, "after_header": name, "before": readable(before or ""), "after": after or ""}]


def of_config(before: ControllerConfig | None, after: ControllerConfig | None) -> Diff:
    return of_text(before.file.name, _summary(before), _summary(after)) if before and after else []


def _summary(config: ControllerConfig) -> str:
    flags = [
        f"{flag_name(plugin)}: {path}{' (not in a list)' * config.malformed(plugin)}\n"
        for plugin, path in config.flags().items()
    ]
    return "".join([*flags, *(f"mount: {mount.path}\n" for mount in config.mounts() if mount.name == VOLUME)])
