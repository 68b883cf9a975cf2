"""Preflight's look at one host."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime, timezone
from typing import Any, ClassVar

from ..plugin_utils._actions.base import plain
from ..plugin_utils._host.shell import probe, probe_secretly, role_script
from ..plugin_utils._inventory.settings import Settings
from ..plugin_utils._platforms.versions import image_version
from ..plugin_utils._upgrade.action import UpgradeAction
from ..plugin_utils._upgrade.host import HostFacts, describe, named, roles_of
from ..plugin_utils._upgrade.kubelet import Kubelet
from ..plugin_utils._upgrade.kubelet_unit import read_unit
from ..plugin_utils._upgrade.preflight import hand_edits, host_checks
from ..plugin_utils._upgrade.preflight.findings import Finding


class ActionModule(UpgradeAction):
    _requires_connection = True
    argument_spec: ClassVar[dict[str, Any]] = {"recycler": {"type": "dict", "default": {}}}

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        cluster, settings, recycler = self.cluster, self.cluster.settings, params["recycler"]
        host = HostFacts(
            name=self.host_name,
            node_name=cluster.node_name,
            platform=cluster.platform,
            roles=roles_of(self.task_vars["group_names"]),
            target=settings.target_version,
            control_plane_image=settings.images["control-plane"],
            hooks=settings.hooks,
            reboots=settings.restart_mode == "system",
        )
        patches = hand_edits.patches_folder(settings.kubeadm_args)
        if host.traits.has_kubeadm_config:
            unit = read_unit(probe_secretly(self, role_script("preflight/kubelet_unit.sh")))
            Kubelet.read(unit, self._read_files).describe(host)
        arguments = [host.platform, settings.backup_dir, patches, host.kubelet_program, host.static_pod_folder]
        found = probe_secretly(self, role_script("preflight/examine.sh"), arguments)
        describe(host, found, settings.binaries)
        findings = list(host_checks.check_platform(host, cluster.identity["unsupported"], found))
        usable = not findings
        findings += host_checks.check_settings(host, settings, self._connection.transport == "local")
        if usable:
            findings += self._check(host, settings, found)
        findings += [Finding("recycler", problem) for problem in recycler.get("problems", ())]
        examination = host_checks.Examination(
            host,
            usable,
            binaries=None if settings.binaries_are_remote else settings.binaries,
            mends=recycler.get("mends", []),
            patches=found.get("patches", "").split(),
            findings=[finding._replace(host=host.name) for finding in findings],
        )
        return dict(plain(asdict(examination)))

    def _read_files(self, *paths: str) -> dict[str, str]:
        return named(probe_secretly(self, role_script("preflight/read_files.sh"), list(filter(None, paths))), "file")

    def _check(self, host: HostFacts, settings: Settings, found: dict[str, str]) -> Iterator[Finding]:
        yield from host_checks.check_static_pods(found)
        yield from host_checks.check_disk(host, settings, found)
        yield from host_checks.check_certificates(host, settings, found, datetime.now(timezone.utc))
        yield from host_checks.check_backup_tools(host, settings, found)
        if host.programs_are_old and host.source not in (None, "binaries"):
            arguments = [host.source, host.target, *host.traits.packages(settings)]
            yield from host_checks.check_packages(host, probe(self, role_script("preflight/packages.sh"), arguments))
        if host.traits.has_kubeadm_config and host.is_master:
            yield from self._check_hand_edits(host, found)

    def _check_hand_edits(self, host: HostFacts, found: dict[str, str]) -> Iterator[Finding]:
        running = {image_version(image) for image in host.control_plane.values()}
        # Another version's kubeadm has other defaults, which would look like edits.
        if running == {host.installed["kubeadm"]}:
            answer = probe(self, role_script("preflight/hand_edits.sh"), [f"v{host.installed['kubeadm']}"])
            if "failed" in answer:
                said = " ".join(line for line in answer["diff"].splitlines() if not line.startswith("["))[:300]
                yield Finding("hand_edits", f"could not be checked for hand edits: {said}", blocks=False)
            else:
                yield from hand_edits.check_static_pods(answer["diff"], found.get("patches", "").split())
