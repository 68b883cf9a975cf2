"""Finds edits that kubeadm would drop when it writes its files again. Messages name settings, never their values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..host import load_mapping, main_container
from ..pods import few
from .findings import Finding

RECYCLER_FOLDER = "/etc/kubernetes/recycler"  # the recycler role keeps its own settings in step
# kubeadm works these out on each host.
OF_THE_HOST = ("containerRuntimeEndpoint", "resolvConf")
UNSET = (None, "", "0s", "0", 0)


def check_static_pods(diff: str, patched: Sequence[str]) -> Iterator[Finding]:
    """`diff` is from `kubeadm upgrade diff` to the running version, with whole files as context."""
    for file, (live, generated) in _both_sides(diff).items():
        kept = _settings(generated)
        dropped = [
            name
            for name, value in _settings(live).items()
            if kept.get(name) != value and RECYCLER_FOLDER not in str(value)
        ]
        if dropped:
            yield _finding(file, dropped, "the ConfigMap kubeadm-config", patched, file.removesuffix(".yaml"))


def check_kubelet(live: Mapping[str, Any], shared: Mapping[str, Any], patched: Sequence[str]) -> Iterator[Finding]:
    kept = dict(_leaves(shared))
    dropped = [name for name, value in _leaves(live) if name not in OF_THE_HOST and kept.get(name) != value]
    if live and shared and dropped:
        file = "/var/lib/kubelet/config.yaml"
        yield _finding(file, dropped, "the ConfigMap kubelet-config", patched, "kubeletconfiguration")


def patches_folder(arguments: Sequence[str]) -> str:
    words = [word for argument in arguments for word in argument.split("=", 1)]
    return words[words.index("--patches") + 1] if "--patches" in words[:-1] else ""


def _finding(file: str, dropped: Sequence[str], home: str, patched: Sequence[str], target: str) -> Finding:
    if any(patch.startswith(target) for patch in patched):
        message = f"{file} differs from {home} in {few(dropped)}. Make sure that your patches cover that."
        return Finding("hand_edits", message, blocks=False)
    fix = f"Put that in {home}, or in a patch that upkeep_kubeadm_args names with --patches."
    return Finding("hand_edits", f"kubeadm would drop the edits to {few(dropped)} in {file}. {fix}")


def _both_sides(diff: str) -> dict[str, tuple[dict[str, Any], dict[str, Any]]]:
    files: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in diff.splitlines():
        if line.startswith("--- /"):
            lines = files.setdefault(line.split()[1].rpartition("/")[2], [])
        elif not line.startswith(("+++ ", "@@")):
            lines.append(line)
    return {file: (_side(lines, "+"), _side(lines, "-")) for file, lines in files.items()}


def _side(lines: Sequence[str], without: str) -> dict[str, Any]:
    return load_mapping("\n".join(line[1:] for line in lines if not line.startswith(without)))


def _settings(pod: Mapping[str, Any]) -> dict[str, object]:
    """A pod's settings by name, so that order and layout do not count."""
    spec, container = dict(pod.get("spec") or {}), dict(main_container(pod))
    words = [*container.pop("command", ()), *container.pop("args", ())]
    settings: dict[str, object] = {str(word).partition("=")[0]: word for word in words}
    for kind, entries in (
        ("container", (spec.pop("containers", None) or [])[1:]),
        ("volume", spec.pop("volumes", None)),
        ("mount", container.pop("volumeMounts", None)),
        ("variable", container.pop("env", None)),
    ):
        settings.update({f"{kind} {entry.get('name')}": entry for entry in entries or ()})
    return {**settings, **dict(_leaves(spec)), **dict(_leaves(container))}


def _leaves(mapping: Mapping[str, Any], path: str = "") -> Iterator[tuple[str, object]]:
    for key, value in mapping.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{path}{key}.")
        elif value is False or value not in UNSET:
            yield f"{path}{key}", value
