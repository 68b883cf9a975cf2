"""Preflight's look at one host."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime, timezone
from typing import Any, ClassVar

from ..plugin_utils._actions.base import ControllerAction, plain
from ..plugin_utils._host.shell import probe, role_script
from ..plugin_utils._platforms.versions import image_version
from ..plugin_utils._upgrade.host import Host, describe
from ..plugin_utils._upgrade.preflight import hand_edits, host_checks
from ..plugin_utils._upgrade.preflight.findings import Finding


class ActionModule(ControllerAction):
    _requires_connection = True
    argument_spec: ClassVar[dict[str, Any]] = {"recycler": {"type": "dict", "default": {}}}

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        settings = plain(task_vars["__cluster_facts_settings"])
        host = Host(
            name=task_vars["inventory_hostname"],
            node_name=task_vars["__cluster_facts_node_name"],
            platform=task_vars["__cluster_facts_platform"],
            roles=[group for group in ("masters", "etcd", "nodes") if group in task_vars["group_names"]],
            target=settings["target_version"],
            control_plane_image=settings["images"]["control-plane"],
        )
        patches = hand_edits.patches_folder(settings["kubeadm_args"])
        found = probe(self, role_script(self, "examine.sh"), [host.platform, settings["backup_dir"], patches])
        describe(host, found, settings["binaries"])
        findings = list(host_checks.check_platform(host, task_vars["__cluster_facts_identity"]["unsupported"], found))
        usable = not findings
        findings += host_checks.check_settings(host, settings, self._connection.transport == "local")
        if usable:
            findings += self._check(host, settings, found)
        recycler = params["recycler"]
        findings += [Finding("recycler", problem) for problem in recycler.get("problems", ())]
        return {
            "host": asdict(host),
            "usable": usable,
            "mends": recycler.get("mends", []),
            "patches": found.get("patches", "").split(),
            "findings": [list(finding._replace(host=host.name)) for finding in findings],
        }

    def _check(self, host: Host, settings: dict[str, Any], found: dict[str, str]) -> Iterator[Finding]:
        yield from host_checks.check_static_pods(found)
        yield from host_checks.check_disk(host, settings, found)
        yield from host_checks.check_certificates(host, settings, found, datetime.now(timezone.utc))
        yield from host_checks.check_backup_tools(host, settings, found)
        if host.programs_are_old and host.source not in (None, "binaries"):
            arguments = [host.source, host.target, *host_checks.wanted_packages(host, settings)]
            yield from host_checks.check_packages(host, probe(self, role_script(self, "packages.sh"), arguments))
        if host.platform == "kubeadm" and host.is_master:
            yield from self._check_hand_edits(host, found)

    def _check_hand_edits(self, host: Host, found: dict[str, str]) -> Iterator[Finding]:
        running = {image_version(image) for image in host.control_plane.values()}
        # Another version's kubeadm has other defaults, which would look like edits.
        if running == {host.installed["kubeadm"]}:
            answer = probe(self, role_script(self, "hand_edits.sh"), [f"v{host.installed['kubeadm']}"])
            if "failed" in answer:
                said = " ".join(line for line in answer["diff"].splitlines() if not line.startswith("["))[:300]
                yield Finding("hand_edits", f"could not be checked for hand edits: {said}", blocks=False)
            else:
                yield from hand_edits.check_static_pods(answer["diff"], found.get("patches", "").split())
