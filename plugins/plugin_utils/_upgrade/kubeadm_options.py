"""What `kubeadm upgrade` is told, by upkeep_kubeadm_args and by the file that its --config names."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._kube.objects import dig
from .command_line import is_true, read_flags
from .host import load_documents

VERBS = ("apply", "node")


@dataclass
class KubeadmOptions:
    patches_folder: str = ""
    skipped_phases: list[str] = field(default_factory=list)
    ignored_errors: list[str] = field(default_factory=list)  # in lower case
    upgrades_etcd: bool = True
    renews_certificates: bool = True

    def runs(self, phase: str) -> bool:
        return not is_skipped(phase, self.skipped_phases)

    def verifies(self, check: str) -> bool:
        return self.runs("preflight") and not {"all", check.lower()} & set(self.ignored_errors)


def is_skipped(phase: str, skipped: Collection[str]) -> bool:
    parent = phase.partition("/")[0]
    return bool({phase, parent, f"{parent}/all"} & set(skipped))


def read_options(arguments: Sequence[str], read_files: Callable[[str], Mapping[str, str]]) -> dict[str, KubeadmOptions]:
    """For `apply` and for `node`, as each has a section of its own in the file."""
    given: dict[str, list[str]] = {}
    for flag in read_flags((word, "") for word in arguments):
        given.setdefault(flag.name, []).append(flag.value)
    files = read_files(given["--config"][-1]) if "--config" in given else {}
    documents = [document for text in files.values() for document in load_documents(text)]
    config: dict[str, Any] = next((each for each in documents if dig(each, "kind") == "UpgradeConfiguration"), {})
    return {verb: _options(given, config.get(verb) or {}) for verb in VERBS}


def _options(given: Mapping[str, list[str]], section: Mapping[str, Any]) -> KubeadmOptions:
    def names(flag: str) -> list[str]:
        return [name for value in given.get(flag, ()) for name in value.split(",") if name]

    def switch(flag: str, key: str) -> bool:
        return is_true(given[flag][-1]) if flag in given else section.get(key) is not False

    ignored = [*names("--ignore-preflight-errors"), *(section.get("ignorePreflightErrors") or ())]
    return KubeadmOptions(
        patches_folder=given.get("--patches", [dig(section, "patches", "directory") or ""])[-1],
        skipped_phases=names("--skip-phases") or list(section.get("skipPhases") or ()),
        ignored_errors=[str(name).lower() for name in ignored],
        upgrades_etcd=switch("--etcd-upgrade", "etcdUpgrade"),
        renews_certificates=switch("--certificate-renewal", "certificateRenewal"),
    )
