"""Asks the cluster, and the host, whether a node works."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.objects import Ref
from ....module_utils._maintenance.readiness import residents
from ....module_utils._maintenance.reads import pods_on
from ....module_utils._maintenance.waiting import wait_until_healthy
from ..._host.shell import probe, role_script
from ..action import UpgradeAction
from ..host import HostFacts
from ..node import verify

STEADY_SECONDS = 5


@dataclass
class Health:
    """Each method waits, and returns what a last read finds lacking. It raises if there is no such read."""

    action: UpgradeAction
    host: HostFacts

    def of_process(self, patience: float) -> list[str]:
        """A kubelet can report its Node Ready and then exit, over and over."""

        def look() -> Iterator[str]:
            found = probe(self.action, role_script("node_upgrade/kubelet_age.sh"))
            if found["state"].strip() != "running" or int(found["age"]) < STEADY_SECONDS:
                yield f"the kubelet on {self.host.name} does not stay running"

        return self._wait(look, patience and patience + STEADY_SECONDS, pause=2)

    def of_node(self, version: str | None, patience: float, since: int = 0) -> list[str]:
        def look() -> Iterator[str]:
            node = self.action.client.get(Ref("v1", "Node", self.host.node_name))
            return verify.kubelet(replace(self.host, target=version), node, since)

        return self._wait(look, patience)

    def of_own_pods(self, excused: Collection[str], patience: float) -> list[str]:
        def look() -> Iterator[str]:
            return residents(pods_on(self.action.client, self.host.node_name), excused)

        return self._wait(look, patience, steady=STEADY_SECONDS)

    def _wait(
        self, look: Callable[[], Iterator[str]], patience: float, steady: float = 0, pause: float = 0.5
    ) -> list[str]:
        try:
            wait_until_healthy(look, None, self.action.progress, patience=patience, steady=steady, pause=pause)
        except UpkeepError:
            return list(look())
        return []
