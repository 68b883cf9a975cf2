"""Whether the target's kubelet and kubeadm accept a host with cgroup v1."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...command_line import is_true
from ...kubeadm_options import KubeadmOptions
from ...kubelet import Kubelet
from ..findings import Finding
from ..patches import SHARED, Fields

FIELD, FLAG = "failCgroupV1", "--fail-cgroupv1"


def check_cgroup_v1(
    version: str, usage: str, kubelet: Kubelet, rewritten: Fields | None, options: KubeadmOptions
) -> Iterator[Finding]:
    """`usage` is the target kubelet's --help. kubeadm refuses cgroup v1 from the release in which that does."""
    by_default = bool(re.search(rf"(?m)^\s*{FLAG}\s.*\(default true\)", usage))
    given = kubelet.setting(FIELD, FLAG)
    if rewritten is not None and (not given or given[1] == kubelet.config_file):
        given = rewritten.get(FIELD)
    needs = []
    if is_true(given[0]) if given else by_default:
        place = given[1] if given else kubelet.config_file if rewritten is None else SHARED
        needs.append(f"set {FIELD} to false in {place}")
    if by_default and options.verifies("SystemVerification"):
        needs.append("add --ignore-preflight-errors=SystemVerification to upkeep_kubeadm_args")
    if needs:
        message = f"has cgroup v1, which {version} would refuse. Boot it with cgroup v2, or {' and '.join(needs)}."
        yield Finding("cgroup_version", message)
