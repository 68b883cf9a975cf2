"""What the recycler role does on one master, decided from its files alone."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.objects import Json
from ..._host.yaml_parse import parse
from .builtin import is_builtin, render
from .configs.base import PLUGINS, ControllerConfig, flag_name
from .configs.master import MasterConfig
from .validation import require_usable, review


@dataclass(frozen=True)
class Master:
    dest: str
    config: ControllerConfig
    cluster: ControllerConfig | None  # what kubeadm makes the next static pod from
    files: Mapping[str, str | None]  # dest and the files that flags name; None where one is missing

    def faults(self, config: ControllerConfig | None) -> dict[str, str]:
        """For each plugin whose flag would stop the controller manager, why."""
        if config is None:
            return {}
        return {
            plugin: f"{config.file.name} sets {flag_name(plugin)} to {path}, {cause}"
            for plugin, path in config.flags().items()
            if (cause := self._fault(config, plugin, path))
        }

    def _fault(self, config: ControllerConfig, plugin: str, path: str) -> str | None:
        on_host = config.host_path(path)
        if config.malformed(plugin):
            return "which must be in a list"
        if on_host is None:
            return "which is not mounted into the controller manager"
        text = self.files[on_host]
        if text is None:
            return "which does not exist as a file"
        fatal = review(text, on_host).fatal
        return f"which the controller manager rejects ({'; '.join(fatal)})" if fatal else None

    def admins(self, config: ControllerConfig) -> dict[str, str]:
        """The flags that name a working file other than dest."""
        faults = self.faults(config)
        return {plugin: path for plugin, path in config.flags().items() if path != self.dest and plugin not in faults}


@dataclass(frozen=True)
class Plan:
    config: ControllerConfig
    cluster: ControllerConfig | None
    write: str | None = None  # new text for dest
    remove: bool = False  # dest goes, once nothing names it
    set_aside: bool = False  # dest is broken, and may be somebody's work
    kept: list[str] = field(default_factory=list)  # the admin's own templates


def wanted_state(state: str | None, image: str | None, by_default: bool) -> str | None:
    """None where nobody asked for the recycler to be touched."""
    if state and state not in ("present", "absent"):
        raise UpkeepError(f"recycler_state is {state!r}, but must be present or absent.")
    return state or ("present" if by_default or image else None)


def plan(master: Master, present: bool, image: str | None) -> Plan:
    openshift = isinstance(master.config, MasterConfig)
    text = master.files[master.dest]
    found = review(text, master.dest) if text is not None else None
    broken = bool(found and found.fatal)
    edited = bool(found and not broken and not is_builtin(found.pod, openshift))
    kept = sorted({*master.admins(master.config).values(), *([master.dest] if edited else [])})
    set_aside = broken and bool(text and text.strip())
    if not present:
        config = _released(master, master.config, edited)
        cluster = master.cluster and _released(master, master.cluster, edited)
        return Plan(config, cluster, remove=text is not None and not edited, set_aside=set_aside, kept=kept)

    config = _pointed(master, master.config)
    cluster = master.cluster and _pointed(master, master.cluster)
    if not any(master.dest in one.flags().values() for one in (config, cluster) if one):
        return Plan(config, cluster, kept=kept)
    if found and edited:
        if found.useless and config.flags() != master.config.flags():
            raise UpkeepError(
                f"{master.dest} is not the role's own, and would empty no volume: {'; '.join(found.useless)}. "
                "Mend or remove it."
            )
        return Plan(config, cluster, kept=kept)
    wanted = render(openshift, image=image)
    require_usable(wanted, "the built-in pod")
    current = found is not None and [found.pod] == parse(wanted, "the built-in pod")
    return Plan(config, cluster, write=None if current else wanted, set_aside=set_aside, kept=kept)


def templates(master: Master, wanted: Plan) -> dict[str, Json]:
    """The template that each volume plugin will have, an admin's own included."""
    files = {**master.files, **({master.dest: wanted.write} if wanted.write else {})}
    paths = {plugin: wanted.config.host_path(path) or path for plugin, path in wanted.config.flags().items()}
    return {plugin: review(files[path] or "", path).pod for plugin, path in paths.items()}


def _pointed(master: Master, config: ControllerConfig) -> ControllerConfig:
    # Where only the static pod names the admin's file, ours must not take its place at the next upgrade.
    theirs = {*master.admins(config), *(master.admins(master.config).keys() - config.flags().keys())}
    return config.edited(master.dest, point=[plugin for plugin in PLUGINS if plugin not in theirs])


def _released(master: Master, config: ControllerConfig, edited: bool) -> ControllerConfig:
    ours = [] if edited else [plugin for plugin, path in config.flags().items() if path == master.dest]
    return config.edited(master.dest, drop=sorted({*ours, *master.faults(config)}))
