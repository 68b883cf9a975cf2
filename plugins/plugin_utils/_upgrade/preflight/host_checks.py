"""Preflight's verdicts on one host."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from cryptography import x509

from ....module_utils._maintenance.pods import few
from ..._actions.results import rebuild
from ..._inventory.known_variables import HOOKS, NOT_HONOURED
from ..._inventory.settings import Settings
from ..._platforms.detect import PLATFORMS
from ..._platforms.versions import find_version
from ..host import HostFacts, named, static_pods
from .findings import Finding

MIB = 1024  # df and du count in KiB
NEEDED_SPACE = {"/var/lib": 1024 * MIB, "/var/cache": 512 * MIB}
FOR_PROGRAMS = 512 * MIB
KUBEADM_BACKUPS = "/etc/kubernetes/tmp"  # it copies etcd's data there
MANIFEST_SUFFIXES = (".yaml", ".yml", ".json", ".manifest")


@dataclass
class Examination:
    """What preflight found on one host."""

    host: HostFacts
    usable: bool
    binaries: str | None  # its upkeep_kubernetes_binaries, if that is a folder; it may hold {version}
    mends: list[str]  # faults of the recycler, which this run repairs
    findings: list[Finding]

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> Examination:
        findings = [Finding(*finding) for finding in data["findings"]]
        return rebuild(cls, data, host=HostFacts(**data["host"]), findings=findings)


def check_platform(host: HostFacts, unsupported: str | None, found: Mapping[str, str]) -> Iterator[Finding]:
    if unsupported:
        yield Finding("platform", f"is {unsupported}, which is not upgraded. upgrade_components still works there.")
    elif found["user"].strip() != "0":
        yield Finding("platform", "is not reached as root. Connect as root, or set ansible_become=true.")
    elif "busy" in found:
        yield Finding("platform", "still runs a command of another upgrade. Let that end first.")
    elif host.is_node and host.platform == "none":
        yield Finding("platform", "is neither a kubeadm nor an OpenShift 3.11 host. Use upgrade_components alone.")
    elif host.is_node:
        yield from _check_installation(host)


def _check_installation(host: HostFacts) -> Iterator[Finding]:
    version = find_version(host.version)
    if not version:
        yield Finding("platform", f"has no {host.traits.node_program} program that tells its version. Reinstall it.")
    elif refusal := host.traits.release_refusal(version):
        yield Finding("platform", refusal)
    elif host.is_master and (missing := set(host.traits.control_plane_files) - set(host.control_plane)):
        yield Finding("platform", f"is in masters, but lacks the static pod {few(sorted(missing))}. Check the groups.")
    elif host.control_plane and not host.is_master:
        yield Finding("inventory", "runs a control plane. Add it to the group masters.")


def check_settings(host: HostFacts, settings: Settings, is_controller: bool) -> Iterator[Finding]:
    for name in settings.not_honoured:
        yield Finding("inventory", f"{name} is set but not honoured: {NOT_HONOURED[name]}.", blocks=False)
    for name, meant in settings.misspelt.items():
        yield Finding("inventory", f"{name} is set, and nothing reads it. Did you mean {meant}?", blocks=False)
    for name, key in HOOKS.items():
        if (path := settings.hooks.get(key)) and not Path(path).is_file():
            yield Finding("inventory", f"{name} names {path}, which is no file on the controller.")
    if host.is_master and is_controller and settings.restart_mode == "system":
        yield Finding("inventory", "would reboot while it runs Ansible. Set openshift_rolling_restart_mode=services.")
    for check, message, blocks in host.traits.objections(settings, host.target):
        yield Finding(check, message, blocks=blocks)


def check_static_pods(found: Mapping[str, str]) -> Iterator[Finding]:
    """The kubelet runs every file of the folder, so a backup there competes with the real pod."""
    owners: dict[object, str] = {}
    known = {"etcd.yaml", *(file for platform in PLATFORMS.values() for file in platform.control_plane_files)}
    for file, pod in sorted(static_pods(found).items(), key=lambda item: (item[0] not in known, len(item[0]))):
        metadata = pod.get("metadata") or {}
        owner = owners.setdefault((metadata.get("namespace"), metadata.get("name")), file)
        if metadata and owner != file:
            yield Finding("static_pods", f"{file} defines the same static pod as {owner}. Move it out of that folder.")
        elif pod.get("kind") == "Pod" and not file.endswith(MANIFEST_SUFFIXES):
            yield Finding("static_pods", f"{file} looks like a backup, but runs as a static pod. Move it elsewhere.")


def check_disk(
    host: HostFacts, settings: Settings, found: Mapping[str, str], *, copies_etcd: bool = False
) -> Iterator[Finding]:
    needed = {**NEEDED_SPACE, host.kubelet_program.rpartition("/")[0]: FOR_PROGRAMS} if host.is_node else {}
    if host.versions_ahead:
        needed["/var/cache"] *= 1 + len(host.versions_ahead)
    if size := found.get("etcd size", "").split():
        data = found["etcd size"].strip().partition("\t")[2].removesuffix("/member")
        # The snapshot is written beside etcd's data first, and a full disk there stops etcd.
        copies = 1 + len(host.versions_ahead)  # each step leaves its own
        folders = {settings.backup_dir: 1 + copies, data: 2} if settings.etcd_backup else {}
        folders |= {KUBEADM_BACKUPS: copies} if copies_etcd else {}
        needed |= {path: max(times * int(size[0]), needed.get(path, 0)) for path, times in folders.items()}
    lacking = {}
    for path, output in named(found, "free").items():
        columns = output.strip().rpartition("\n")[2].split(maxsplit=5)
        if len(columns) == 6 and int(columns[3]) < needed.get(path, 0):
            lacking[columns[5]] = f"has {int(columns[3]) // MIB} MiB free for {path}, and needs {needed[path] // MIB}."
    for message in lacking.values():
        yield Finding("disk_availability", f"{message} Free some space.")


def check_certificates(
    host: HostFacts, settings: Settings, found: Mapping[str, str], now: datetime, *, renews: bool = True
) -> Iterator[Finding]:
    for path, text in named(found, "certificate").items():
        try:
            certificates = x509.load_pem_x509_certificates(text.encode())
        except ValueError:
            yield Finding("certificate_expiry", f"{path} holds no readable certificate.", blocks=False)
            continue
        # A bundle keeps old authorities beside their successors.
        is_bundle = path.endswith("bundle.crt")
        expiry = max(each.not_valid_after_utc for each in (certificates if is_bundle else certificates[:1]))
        if expiry < now:
            yield Finding("certificate_expiry", f"{path} expired on {expiry:%Y-%m-%d}. Renew it.")
        elif (expiry - now).days < settings.certificate_days and not (renews and _is_renewed(host, settings, path)):
            fix = "Renew it, or lower openshift_certificate_expiry_warning_days."
            blocks = settings.certificate_fail and (not host.traits.has_kubeadm_config or host.control_plane_is_old)
            yield Finding("certificate_expiry", f"{path} expires on {expiry:%Y-%m-%d}. {fix}", blocks=blocks)


def _is_renewed(host: HostFacts, settings: Settings, path: str) -> bool:
    return host.control_plane_is_old and host.traits.renews_certificate(settings, path)


def check_backup_tools(host: HostFacts, settings: Settings, found: Mapping[str, str]) -> Iterator[Finding]:
    external = not host.traits.backs_up_etcd_hosts and "etcd.yaml" not in static_pods(found)
    if not (external and host.control_plane_is_old and settings.etcd_backup):
        return
    if not (usage := found.get("etcdctl", "").strip()):
        yield Finding("etcd_health", "needs etcdctl to back up the external etcd. Install it.")
    elif not re.search(r"(?m)^\s*(snapshot )?status\s", usage) and not found.get("path etcdutl", "").strip():
        yield Finding("etcd_health", "needs etcdutl to check the backup, as its etcdctl no longer can. Install it.")


def check_packages(host: HostFacts, offered: Mapping[str, str]) -> Iterator[Finding]:
    """`offered` is what packages.sh printed: for each package, the versions on offer."""
    missing = [
        name
        for name, listing in named(offered, "package").items()
        if not any(str(find_version(line)) == host.target for line in listing.splitlines())
    ]
    if missing:
        said = " ".join(offered.get("errors", "").split())[:300]
        cause = f" {host.source} said: {said}" if said else ""
        message = f"{host.source} offers no {few(missing)} at {host.target}. Check the version and the repository."
        yield Finding("package_availability", message + cause)
