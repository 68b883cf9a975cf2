"""Preflight's look at one host, and the second look that an upgrade takes once it has downloaded the target."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timezone
from typing import Any

from ....module_utils._errors import UpkeepError
from ....module_utils._text import count
from ..._host.shell import probe, probe_secretly, role_script
from ..._inventory.settings import Settings
from ..host import HostFacts, describe
from ..kubelet import Kubelet
from ..kubelet_probe import read_kubelet
from ..state import UPGRADE, HostPlan
from . import host_checks
from .findings import Finding, triage
from .kubeadm_host import KubeadmHost


class Examiner:
    """Fills in `host`."""

    def __init__(self, action: Any, host: HostFacts, settings: Settings) -> None:
        self._action, self._host, self._settings = action, host, settings
        self._kubelet: Kubelet | None = None
        if host.traits.has_kubeadm_config:
            self._kubelet = read_kubelet(action)
            self._kubelet.describe(host)
        paths = (settings.backup_dir, host.kubelet_program, host.static_pod_folder)
        self.found = self._probe("examine.sh", host.platform, *paths)
        describe(host, self.found, settings.binaries)

    def check(self) -> Iterator[Finding]:
        host, settings, found = self._host, self._settings, self.found
        yield from host_checks.check_static_pods(found)
        yield from host_checks.check_backup_tools(host, settings, found)
        asks_for_packages = host.programs_are_old and host.source not in (None, "binaries")
        renews, copies_etcd = True, False
        if kubeadm := self.kubeadm_host():
            with kubeadm.workspace:
                renews, copies_etcd = kubeadm.options.renews_certificates, kubeadm.options.upgrades_etcd
                yield from host_checks.check_packages(host, kubeadm.workspace.packages) if asks_for_packages else ()
                yield from kubeadm.check()
        elif asks_for_packages:
            arguments = [host.source, host.target, *host.traits.packages(settings)]
            offered = probe(self._action, role_script("preflight/packages.sh"), arguments)
            yield from host_checks.check_packages(host, offered)
        yield from host_checks.check_disk(host, settings, found, copies_etcd=copies_etcd and host.control_plane_is_old)
        yield from host_checks.check_certificates(host, settings, found, datetime.now(timezone.utc), renews=renews)

    def kubeadm_host(self, *, downloaded: bool = False) -> KubeadmHost | None:
        if not (self._kubelet and self._host.is_node):
            return None
        return KubeadmHost(self._action, self._host, self._settings, self._kubelet, self.found, downloaded=downloaded)

    def _probe(self, script: str, *arguments: str) -> dict[str, str]:
        return probe_secretly(self._action, role_script(f"preflight/{script}"), arguments)


def ask_again(action: Any, steps: HostPlan, settings: Settings) -> None:
    """Finishes the checks that lacked a program or an image."""
    if not steps.host.ask_again:
        return
    host = replace(steps.host)
    if not (kubeadm := Examiner(action, host, settings).kubeadm_host(downloaded=True)):
        return
    with kubeadm.workspace:
        findings = [finding._replace(host=host.name) for finding in kubeadm.check()]
    problems, warnings = triage(findings, settings.disabled_checks, UPGRADE in (steps.control_plane, steps.node))
    for warning in warnings:
        action.warn(warning)
    if problems:
        lines = "".join(f"\n- {problem}" for problem in problems)
        found = f"Preflight found {count(len(problems), 'problem')} once {host.target} was downloaded"
        raise UpkeepError(f"{found}. Nothing was installed.{lines}", changed=True)
