"""Preflight's look at one host, and the later looks that an upgrade takes: after the download, and before a step."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timezone
from typing import Any

from ....module_utils._maintenance.reads import patiently
from ..._host.shell import probe, probe_secretly, role_script
from ..._inventory.settings import Settings
from ..._platforms.versions import find_version, kubelet_version, parse
from ..host import HostFacts, describe
from ..kubeadm_options import KubeadmOptions
from ..kubelet_probe import read_kubelet
from ..state import UPGRADE, HostPlan
from . import host_checks
from .findings import Finding, conclude, triage
from .kubeadm_host import KubeadmHost
from .skew import check_kubelet


class Examiner:
    """Fills in `host`."""

    def __init__(self, action: Any, host: HostFacts, settings: Settings) -> None:
        self._action, self._host, self._settings = action, host, settings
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
        renews, copies_etcd = True, False
        if host.traits.has_kubeadm_config and host.is_node:
            options = yield from self.check_versions(downloaded=False)
            renews, copies_etcd = options.renews_certificates, options.upgrades_etcd
        elif _asks_for_packages(host):
            arguments = [host.source, host.target, *host.traits.packages(settings)]
            offered = probe(self._action, role_script("preflight/packages.sh"), arguments)
            yield from host_checks.check_packages(host, offered)
        yield from host_checks.check_disk(host, settings, found, copies_etcd=copies_etcd and host.control_plane_is_old)
        yield from host_checks.check_certificates(host, settings, found, datetime.now(timezone.utc), renews=renews)

    def check_versions(self, *, downloaded: bool) -> Generator[Finding, None, KubeadmOptions]:
        """Each one on the way, and then the target."""
        etcd_image = ""
        for host in [*(replace(self._host, target=version) for version in self._host.versions_ahead), self._host]:
            kubeadm = self.kubeadm_host(host, downloaded=downloaded, etcd_image=etcd_image)
            with kubeadm.workspace:
                options = kubeadm.inputs.options
                if _asks_for_packages(host) and not downloaded:
                    yield from host_checks.check_packages(host, kubeadm.workspace.packages)
                yield from kubeadm.check() if host is self._host else kubeadm.check_on_the_way()
            etcd_image = kubeadm.etcd_image
            self._host.ask_again |= host.ask_again
        return options

    def kubeadm_host(self, host: HostFacts, **keywords: Any) -> KubeadmHost:
        return KubeadmHost(self._action, host, self._settings.at(host.target), self._kubelet, self.found, **keywords)

    def _probe(self, script: str, *arguments: str) -> dict[str, str]:
        return probe_secretly(self._action, role_script(f"preflight/{script}"), arguments)


def _asks_for_packages(host: HostFacts) -> bool:
    return host.programs_are_old and host.source not in (None, "binaries")


def ask_again(action: Any, steps: HostPlan, settings: Settings) -> None:
    """Finishes the checks that lacked a program or an image."""
    if steps.host.ask_again:
        findings = Examiner(action, replace(steps.host), settings).check_versions(downloaded=True)
        _conclude(action, steps, findings, f"once {steps.host.target} was downloaded. Nothing was installed")


def check_before_step(action: Any, steps: HostPlan, settings: Settings) -> None:
    """A newer API server knows of more removed APIs, and the last step or leg may not have left what was planned."""
    host, target = replace(steps.host), parse(steps.host.target)
    kubeadm = Examiner(action, host, settings).kubeadm_host(host)
    with kubeadm.workspace:
        findings = list(kubeadm.check_state())
    for node in patiently(lambda: action.client.list("v1", "Node")):
        kubelet = find_version(kubelet_version(node))
        findings += check_kubelet(node["metadata"]["name"], kubelet, target)
    _conclude(action, steps, findings, f"before the step to {target}, which was not begun")


def _conclude(action: Any, steps: HostPlan, findings: Iterable[Finding], when: str) -> None:
    named = [finding._replace(host=finding.host or steps.host.name) for finding in findings]
    disabled = action.cluster.settings.disabled_checks
    conclude(*triage(named, disabled, UPGRADE in (steps.control_plane, steps.node)), action.warn, when)
