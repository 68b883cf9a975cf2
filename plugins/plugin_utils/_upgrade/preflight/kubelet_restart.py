"""Foretells the one restart of a kubelet that no drain comes before. Pure.

kubeadm 1.33 turns a master's kubelet from the controlPlaneEndpoint to its own API server, and restarts it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ....module_utils._kube.objects import Json
from ....module_utils._maintenance.pods import few, is_serving, must_be_evicted, name_of
from ..._platforms.versions import find_version
from ..host import HostFacts
from ..planning.way import Step
from ..state import UPGRADE
from .findings import Finding

_RELEASE = "1.33"


def masters_restarted(way: Sequence[Step]) -> Iterator[HostFacts]:
    for step in way:
        if step.cluster.has_endpoint and _release(step.version) == _RELEASE:
            hosts = (steps.host for steps in step.work if steps.control_plane == UPGRADE)
            yield from (host for host in hosts if _release(host.version) != _RELEASE)


def check_pods(master: HostFacts, pods: Iterable[Json]) -> Iterator[Finding]:
    if probed := [name_of(pod) for pod in pods if must_be_evicted(pod) and is_serving(pod) and _is_probed(pod)]:
        message = (
            f"kubeadm {_RELEASE} restarts this kubelet before its drain. These pods then keep running, but are unready "
            f"until their next probe, whatever their budget: {few(probed)}. Move any that must stay ready."
        )
        yield Finding("disruption_budgets", message, master.name, blocks=False)


def _is_probed(pod: Json) -> bool:
    return any("readinessProbe" in each or "startupProbe" in each for each in pod["spec"]["containers"])


def _release(text: str | None) -> str | None:
    return version.release if (version := find_version(text)) else None
