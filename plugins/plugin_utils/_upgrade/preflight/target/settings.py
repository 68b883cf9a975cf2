"""A program's settings, taken apart so far that each can be refused and named by itself."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...command_line import Flag
from ...host import KUBEADM_FLAGS
from ...kubelet import Kubelet
from ..patches import Fields, fields_of, patches_for

GATES = "--feature-gates"
# Flags that hold a list of names, which are no secret.
LISTS = {
    GATES: "feature gate",
    "--enable-admission-plugins": "admission plugin",
    "--disable-admission-plugins": "admission plugin",
    "--controllers": "controller",
}
# kubeadm wrote this to its own file, and takes it out again for a kubelet that lacks it.
KUBEADMS_OWN = ("--pod-infra-container-image", KUBEADM_FLAGS)
CONFIGURATION_KEYS = {
    "kube-apiserver": ("apiServer",),
    "kube-controller-manager": ("controllerManager",),
    "kube-scheduler": ("scheduler",),
    "etcd": ("etcd", "local"),
}


class Setting(NamedTuple):
    flag: str
    value: str | None  # of the flag, or one entry of its list
    source: str

    @property
    def name(self) -> str:
        if self.flag not in LISTS:
            return self.flag
        return str(self.value).partition("=")[0].rpartition(":")[2].strip().removeprefix("-")

    @property
    def title(self) -> str:
        return f"the {LISTS.get(self.flag, 'flag')} {self.name}"


def settings_of(flags: Iterable[Flag]) -> Iterator[Setting]:
    for flag in flags:
        if flag.name in LISTS:
            entries = filter(None, map(str.strip, flag.value.split(",")))
            yield from (Setting(flag.name, entry, flag.source) for entry in entries)
        else:
            yield Setting(flag.name, None if flag.is_bare else flag.value, flag.source)


def arguments_of(settings: Sequence[Setting]) -> list[str]:
    """Of two values for one gate, the later counts."""
    gates = {setting.name: str(setting.value) for setting in settings if setting.flag == GATES}
    words = [
        each.flag if each.value is None else f"{each.flag}={each.value}" for each in settings if each.flag != GATES
    ]
    return [*words, f"{GATES}={','.join(gates.values())}"] if gates else words


def kubelet_settings(kubelet: Kubelet, rewritten: Fields | None) -> list[Setting]:
    """In the order in which they override each other. `rewritten` is what kubeadm will put in the config file."""
    configs = [fields_of(config, path) for path, config in kubelet.configs.items()]
    configs.insert(1, rewritten or {})
    gates = [
        Setting(GATES, f"{name.partition('.')[2]}={str(value).lower()}", source)
        for fields in configs
        for name, (value, source) in fields.items()
        if name.startswith("featureGates.")
    ]
    flags = [flag for flag in kubelet.unit.flags if (flag.name, flag.source) != KUBEADMS_OWN]
    return [*gates, *settings_of(flags)]


def with_sources(
    settings: Iterable[Setting], component: str, configuration: Mapping[str, Any], patches: Mapping[str, str]
) -> Iterator[Setting]:
    """Each setting of a pod that kubeadm generated, once for each place that names it."""
    section: Any = configuration
    for key in CONFIGURATION_KEYS[component]:
        section = section.get(key) or {}
    places = {"the ConfigMap kubeadm-config": str(section.get("extraArgs")), **patches_for(component, patches)}
    for setting in settings:
        pattern = rf"(?<![\w-])-{{0,2}}{re.escape(setting.name.lstrip('-'))}(?![\w-])"
        sources = [place for place, text in places.items() if re.search(pattern, text)]
        yield from (setting._replace(source=source) for source in sources or ["kubeadm's own defaults"])
