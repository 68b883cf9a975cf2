"""Preflight's verdicts on one host."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from cryptography import x509

from ..._inventory.settings import HOOKS, NOT_HONOURED
from ..._platforms.versions import find_version
from ..host import CONTROL_PLANE_FILES, PROGRAMS, Host, named, static_pods
from .findings import Finding, some

MIB = 1024  # df and du count in KiB
NEEDED_SPACE = {"/var/lib": 1024 * MIB, "/var/cache": 512 * MIB, "/usr/bin": 512 * MIB}
MANIFEST_SUFFIXES = (".yaml", ".yml", ".json", ".manifest")
RPM_SUFFIXES = ("", "-hyperkube", "-node", "-clients")
Settings = Mapping[str, Any]


def check_platform(host: Host, unsupported: str | None, found: Mapping[str, str]) -> Iterator[Finding]:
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


def _check_installation(host: Host) -> Iterator[Finding]:
    version = find_version(host.version)
    if not version:
        program = "kubelet" if host.platform == "kubeadm" else "openshift"
        yield Finding("platform", f"has no {program} program that tells its version. Reinstall it.")
    elif host.platform == "openshift3" and version.release != "3.11":
        yield Finding("platform", f"runs OpenShift {version.release}. Take it to 3.11 with openshift-ansible first.")
    elif host.is_master and (missing := set(CONTROL_PLANE_FILES[host.platform]) - set(host.control_plane)):
        yield Finding("platform", f"is in masters, but lacks the static pod {some(sorted(missing))}. Check the groups.")
    elif host.control_plane and not host.is_master:
        yield Finding("inventory", "runs a control plane. Add it to the group masters.")


def check_settings(host: Host, settings: Settings, is_controller: bool) -> Iterator[Finding]:
    for name in settings["not_honoured"]:
        yield Finding("inventory", f"{name} is set but not honoured: {NOT_HONOURED[name]}.", blocks=False)
    for name, meant in settings["misspelt"].items():
        yield Finding("inventory", f"{name} is set, and nothing reads it. Did you mean {meant}?", blocks=False)
    for name, key in HOOKS.items():
        if settings[key] and not Path(settings[key]).is_file():
            yield Finding("inventory", f"{name} names {settings[key]}, which is no file on the controller.")
    if host.is_master and is_controller and settings["restart_mode"] == "system":
        yield Finding("inventory", "would reboot while it runs Ansible. Set openshift_rolling_restart_mode=services.")
    if host.platform == "kubeadm" and settings["openshift_version"] and not host.target:
        message = "is a kubeadm host, so it keeps its version until upkeep_kubernetes_version is set."
        yield Finding("inventory", message, blocks=False)
    if host.platform == "openshift3":
        yield from _check_openshift_settings(settings)


def _check_openshift_settings(settings: Settings) -> Iterator[Finding]:
    if not settings["deployment_type"]:
        yield Finding("inventory", "Set openshift_deployment_type to origin or openshift-enterprise.")
    if settings["kubernetes_version"]:
        yield Finding("inventory", "runs OpenShift. Set openshift_pkg_version in place of upkeep_kubernetes_version.")
    target = find_version(settings["target_version"])
    for release in {settings["release"], target.release if target else "3.11"} - {"3.11"}:
        yield Finding("platform", f"OpenShift {release} is asked for, but only patch upgrades of 3.11 are supported.")


def check_static_pods(found: Mapping[str, str]) -> Iterator[Finding]:
    """The kubelet runs every file of the folder, so a backup there competes with the real pod."""
    owners: dict[object, str] = {}
    known = {"etcd.yaml", *(file for files in CONTROL_PLANE_FILES.values() for file in files)}
    for file, pod in sorted(static_pods(found).items(), key=lambda item: (item[0] not in known, len(item[0]))):
        metadata = pod.get("metadata") or {}
        owner = owners.setdefault((metadata.get("namespace"), metadata.get("name")), file)
        if metadata and owner != file:
            yield Finding("static_pods", f"{file} defines the same static pod as {owner}. Move it out of that folder.")
        elif pod.get("kind") == "Pod" and not file.endswith(MANIFEST_SUFFIXES):
            yield Finding("static_pods", f"{file} looks like a backup, but runs as a static pod. Move it elsewhere.")


def check_disk(host: Host, settings: Settings, found: Mapping[str, str]) -> Iterator[Finding]:
    needed = dict(NEEDED_SPACE) if host.is_node else {}
    if settings["etcd_backup"] and (size := found.get("etcd size", "").split()):
        needed[settings["backup_dir"]] = 2 * int(size[0])
    lacking = {}
    for path, output in named(found, "free").items():
        columns = output.strip().rpartition("\n")[2].split(maxsplit=5)
        if len(columns) == 6 and int(columns[3]) < needed.get(path, 0):
            lacking[columns[5]] = f"has {int(columns[3]) // MIB} MiB free for {path}, and needs {needed[path] // MIB}."
    for message in lacking.values():
        yield Finding("disk_availability", f"{message} Free some space.")


def check_certificates(host: Host, settings: Settings, found: Mapping[str, str], now: datetime) -> Iterator[Finding]:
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
        elif (expiry - now).days < settings["certificate_days"] and not _kubeadm_renews(host, settings, path):
            fix = "Renew it, or lower openshift_certificate_expiry_warning_days."
            blocks = settings["certificate_fail"] and (host.platform == "openshift3" or host.control_plane_is_old)
            yield Finding("certificate_expiry", f"{path} expires on {expiry:%Y-%m-%d}. {fix}", blocks=blocks)


def _kubeadm_renews(host: Host, settings: Settings, path: str) -> bool:
    renews = host.platform == "kubeadm" and "--certificate-renewal=false" not in settings["kubeadm_args"]
    return renews and host.control_plane_is_old and not path.endswith("ca.crt")


def check_backup_tools(host: Host, settings: Settings, found: Mapping[str, str]) -> Iterator[Finding]:
    external = host.platform == "kubeadm" and "etcd.yaml" not in static_pods(found)
    if external and host.control_plane_is_old and settings["etcd_backup"] and not found.get("etcdctl", "").strip():
        yield Finding("etcd_health", "needs etcdctl to back up the external etcd. Install it.")


def wanted_packages(host: Host, settings: Settings) -> list[str]:
    if host.platform == "openshift3":
        return [f"{settings['service']}{suffix}{settings['pkg_version']}" for suffix in RPM_SUFFIXES]
    return list(PROGRAMS["kubeadm"])


def check_packages(host: Host, offered: Mapping[str, str]) -> Iterator[Finding]:
    """`offered` is what packages.sh printed: for each package, the versions on offer."""
    missing = [
        name
        for name, listing in named(offered, "package").items()
        if not any(str(find_version(line)) == host.target for line in listing.splitlines())
    ]
    if missing:
        said = " ".join(offered.get("errors", "").split())[:300]
        cause = f" {host.source} said: {said}" if said else ""
        message = f"{host.source} offers no {some(missing)} at {host.target}. Check the version and the repository."
        yield Finding("package_availability", message + cause)
