"""Finds edits that kubeadm would drop when it writes its files again. Messages name settings, never their values."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ....module_utils._maintenance.pods import few
from ..command_line import flags_of
from ..host import KUBELET_CONFIG, main_container
from .findings import Finding
from .patches import leaves, next_kubelet_config, patched_kubelet_fields
from .target.settings import GATES, Setting, settings_of

RECYCLER_FOLDER = "/etc/kubernetes/recycler"  # the recycler role keeps its own settings in step
# kubeadm works these out on each host.
OF_THE_HOST = ("containerRuntimeEndpoint", "resolvConf")
# They differ on a member that joined later, and etcd reads them at its first start only.
OF_THE_FIRST_START = ("--initial-cluster", "--initial-cluster-state")
EXPERIMENTAL = "--experimental-"
OWN_ANNOTATIONS = ("kubeadm.kubernetes.io/", "upkeep.cluster/")
UNSET = (None, "", "0s", "0", 0)
Pod = Mapping[str, Any]


class Edits(NamedTuple):
    lost: list[str]  # the file has them, and kubeadm's pod does not
    doubtful: list[str]  # they differ, but a patch or another kubeadm may be why

    def without(self, names: Collection[str]) -> Edits:
        return Edits(*([name for name in each if name not in names] for each in self))


def compare(live: Pod, patched: Pod, plain: Pod, *, same_kubeadm: bool = True) -> Edits:
    """With kubeadm's pod both with and without patches, as a patch may be newer than the file."""
    has, coming, default = _settings(live), _settings(patched), _settings(plain)
    differing = [
        name
        for name in {**has, **coming}
        if has.get(name) not in (coming.get(name), default.get(name))
        and name not in OF_THE_FIRST_START
        and RECYCLER_FOLDER not in str(has.get(name) or coming.get(name))
        and (same_kubeadm or name in has)
    ]

    def is_doubtful(name: str) -> bool:
        is_patched = coming.get(name) != default.get(name)
        return name not in has or is_patched or (not same_kubeadm and _may_be_an_old_default(name, coming))

    return Edits([name for name in differing if not is_doubtful(name)], list(filter(is_doubtful, differing)))


def _may_be_an_old_default(name: str, coming: Collection[str]) -> bool:
    """What a probe asks for changes with kubeadm's version, and an experimental flag becomes a plain one or a gate."""
    successors = {re.sub(rf"{GATES}|\W", "", each).lower() for each in coming}
    is_renamed = name.startswith(EXPERIMENTAL) and name.removeprefix(EXPERIMENTAL).replace("-", "") in successors
    return is_renamed or "Probe.httpGet." in name


def name_of(setting: Setting) -> str:
    return f"{GATES} {setting.name}" if setting.flag == GATES else setting.flag


def check_static_pod(file: str, edits: Edits, *, is_rewritten: bool, other_kubeadm: str | None) -> Iterator[Finding]:
    """`other_kubeadm` is the version that the file was compared with, if that is not the minor that wrote it."""
    if edits.lost and is_rewritten:
        doubt = f" If that is only a default that kubeadm {other_kubeadm} no longer has, disable this check."
        yield Finding("hand_edits", _dropping(edits.lost, file, "kubeadm-config") + (doubt if other_kubeadm else ""))
    elif edits.lost:
        message = f"{file} has edits to {few(edits.lost)}, which a run that rewrites it would drop. This one does not."
        yield Finding("hand_edits", f"{message} {_fix('kubeadm-config')}", blocks=False)
    if edits.doubtful and is_rewritten:
        yield _changing(edits.doubtful, file)


def check_patched_kubelet(live: Mapping[str, Any], patches: Mapping[str, str]) -> Iterator[Finding]:
    patched = next_kubelet_config({}, patches)
    if names := [name for name, value in _set_leaves(live) if name in patched and not _same(patched[name][0], value)]:
        yield _changing(names, KUBELET_CONFIG)


def unexplained(live: Mapping[str, Any], patches: Mapping[str, str], refused: Collection[str]) -> dict[str, Any]:
    """The fields of config.yaml that no patch accounts for, and that are not reported as `refused` gates."""
    explained = {*OF_THE_HOST, *patched_kubelet_fields(patches), *(f"featureGates.{gate}" for gate in refused)}
    return {name: value for name, value in _set_leaves(live) if name not in explained}


def check_kubelet(live: Mapping[str, Any], shared: Mapping[str, Any]) -> Iterator[Finding]:
    """`live` is what `unexplained` left."""
    kept = dict(leaves(shared))
    dropped = [name for name, value in live.items() if not _same(kept.get(name), value)]
    if shared and dropped:
        yield Finding("hand_edits", _dropping(dropped, KUBELET_CONFIG, "kubelet-config"))


def _dropping(names: Sequence[str], file: str, config_map: str) -> str:
    return f"kubeadm would drop the edits to {few(names)} in {file}. {_fix(config_map)}"


def _changing(names: Sequence[str], file: str) -> Finding:
    message = f"kubeadm would change {few(names)} in {file}. If that undoes an edit of yours, put it in a patch."
    return Finding("hand_edits", message, blocks=False)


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
    for kind in ("label", "annotation"):
        entries = (pod.get("metadata") or {}).get(f"{kind}s") or {}
        settings |= {f"{kind} {key}": entries[key] for key in entries if not key.startswith(OWN_ANNOTATIONS)}
    for name, value in (*_set_leaves(spec), *_set_leaves(container)):
        settings[name] = ports.get(value, value) if name.endswith(".port") else value
    return settings


def _set_leaves(mapping: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    return ((name, value) for name, value in leaves(mapping) if value is False or value not in UNSET)
