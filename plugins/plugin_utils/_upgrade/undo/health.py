"""Asks the cluster whether a node works."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.client import Client
from ....module_utils._kube.objects import Ref
from ..cluster import pods_on
from ..host import HostFacts
from ..node import verify
from ..node.waiting import wait_until_healthy


@dataclass
class Health:
    """Each method waits, and returns what a last read finds lacking. It raises ApiError if there is no such read."""

    client: Client
    host: HostFacts
    say: Callable[[str], None]

    def of_kubelet(self, version: str | None, patience: float, since: int = 0) -> list[str]:
        def look() -> Iterator[str]:
            node = self.client.get(Ref("v1", "Node", self.host.node_name))
            return verify.kubelet(replace(self.host, target=version), node, since)

        return self._wait(look, patience, steady=0)

    def of_own_pods(self, excused: Collection[str], patience: float) -> list[str]:
        return self._wait(
            lambda: verify.residents(pods_on(self.client, self.host.node_name), excused), patience, steady=5
        )

    def _wait(self, look: Callable[[], Iterator[str]], patience: float, steady: float) -> list[str]:
        try:
            wait_until_healthy(look, None, self.say, patience=patience, steady=steady)
        except UpkeepError:
            return list(look())
        return []
