"""Finds edits that kubeadm would drop when it writes its files again. Messages name settings, never their values."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from ..command_line import flags_of
from ..host import KUBELET_CONFIG, main_container
from ..pods import few
from .findings import Finding
from .patches import leaves, next_kubelet_config, patched_kubelet_fields
from .target.settings import GATES, Setting, settings_of

RECYCLER_FOLDER = "/etc/kubernetes/recycler"  # the recycler role keeps its own settings in step
# kubeadm works these out on each host.
OF_THE_HOST = ("containerRuntimeEndpoint", "resolvConf")
# They differ on a member that joined later, and etcd reads them at its first start only.
OF_THE_FIRST_START = ("--initial-cluster", "--initial-cluster-state")
UNSET = (None, "", "0s", "0", 0)
Pod = Mapping[str, Any]


def edits(live: Pod, generated: Sequence[Pod]) -> list[str]:
    """`generated` is kubeadm's pod with and without patches, as a patch may be newer than the file."""
    kept = [_settings(pod) for pod in generated]
    return [
        name
        for name, value in _settings(live).items()
        if all(each.get(name) != value for each in kept)
        and name not in OF_THE_FIRST_START
        and RECYCLER_FOLDER not in str(value)
    ]


def name_of(setting: Setting) -> str:
    return f"{GATES} {setting.name}" if setting.flag == GATES else setting.flag


def check_static_pod(
    file: str, dropped: Sequence[str], *, is_rewritten: bool, other_kubeadm: str | None
) -> Iterator[Finding]:
    """`other_kubeadm` is the version that the file was compared with, if that is not the minor that wrote it."""
    # What a probe asks for changes with kubeadm's version, and is seldom edited.
    unsure = [name for name in dropped if other_kubeadm and "Probe.httpGet." in name]
    sure = [name for name in dropped if name not in unsure]
    if sure and is_rewritten:
        doubt = f" If that is only a default that kubeadm {other_kubeadm} no longer has, disable this check."
        yield Finding("hand_edits", _dropping(sure, file, "kubeadm-config") + (doubt if other_kubeadm else ""))
    elif sure:
        message = (
            f"{file} has edits to {few(sure)}. This run leaves the file alone, but one that rewrites it drops them."
        )
        yield Finding("hand_edits", f"{message} {_fix('kubeadm-config')}", blocks=False)
    if unsure and is_rewritten:
        message = (
            f"kubeadm {other_kubeadm} would change {few(unsure)} in {file}. If that is your edit, put it in a patch."
        )
        yield Finding("hand_edits", message, blocks=False)


def unexplained(live: Mapping[str, Any], patches: Mapping[str, str], refused: Collection[str]) -> dict[str, Any]:
    """The fields of config.yaml that no patch accounts for, and that are not reported as `refused` gates."""
    patched, in_lists = next_kubelet_config({}, patches), patched_kubelet_fields(patches)
    return {
        name: value
        for name, value in _set_leaves(live)
        if name not in (*OF_THE_HOST, *in_lists, *(f"featureGates.{gate}" for gate in refused))
        and not (name in patched and _same(patched[name][0], value))
    }


def check_kubelet(live: Mapping[str, Any], shared: Mapping[str, Any]) -> Iterator[Finding]:
    """`live` is what `unexplained` left."""
    kept = dict(leaves(shared))
    dropped = [name for name, value in live.items() if not _same(kept.get(name), value)]
    if shared and dropped:
        yield Finding("hand_edits", _dropping(dropped, KUBELET_CONFIG, "kubelet-config"))


def _dropping(names: Sequence[str], file: str, config_map: str) -> str:
    return f"kubeadm would drop the edits to {few(names)} in {file}. {_fix(config_map)}"


def _fix(config_map: str) -> str:
    return f"Put that in the ConfigMap {config_map}, or in a patch that upkeep_kubeadm_args names with --patches."


def _same(one: object, other: object) -> bool:
    return one == other or _seconds(one) == _seconds(other) is not None


def _seconds(value: object) -> float | None:
    """kubeadm writes a patch's 5m as 5m0s."""
    units = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
    part = r"(\d+(?:\.\d+)?)(ms|s|m|h)"
    if not re.fullmatch(f"(?:{part})+", str(value)):
        return None
    return sum(float(number) * units[unit] for number, unit in re.findall(part, str(value)))


def _settings(pod: Pod) -> dict[str, object]:
    """A pod's settings by name, so that order and layout do not count."""
    spec, container = dict(pod.get("spec") or {}), dict(main_container(pod))
    flags: dict[str, list[str]] = {}
    for setting in settings_of(flags_of(pod)):
        flags.setdefault(name_of(setting), []).append(setting.value or "")
    settings: dict[str, object] = {name: sorted(values) for name, values in flags.items()}
    settings["command"] = [*(container.pop("command", None) or ()), *(container.pop("args", None) or ())][:1]
    # Its tag is what an upgrade is meant to change.
    container["image"] = re.sub(r":[^/:]+$", "", str(container.get("image")))
    ports = {port.get("name"): port.get("containerPort") for port in container.get("ports") or ()}
    settings |= {f"port {number}": True for number in ports.values()}
    container.pop("ports", None)
    for kind, entries in (
        ("container", (spec.pop("containers", None) or [])[1:]),
        ("volume", spec.pop("volumes", None)),
        ("mount", container.pop("volumeMounts", None)),
        ("variable", container.pop("env", None)),
    ):
        settings.update({f"{kind} {entry.get('name')}": entry for entry in entries or ()})
    for name, value in (*_set_leaves(spec), *_set_leaves(container)):
        settings[name] = ports.get(value, value) if name.endswith(".port") else value
    return settings


def _set_leaves(mapping: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    return ((name, value) for name, value in leaves(mapping) if value is False or value not in UNSET)
