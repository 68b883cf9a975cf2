"""The lock that one maintenance run at a time holds. Pure."""

from __future__ import annotations

from .._errors import UpkeepError
from .._kube.objects import Ref

LOCK = Ref("v1", "ConfigMap", "upkeep-maintenance-lock", "kube-system")
MANIFEST = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": LOCK.name, "namespace": LOCK.namespace}}


def held_by(holder: str) -> UpkeepError:
    return UpkeepError(
        f"Another run is maintaining this cluster: {holder}. This one has changed nothing. "
        "Wait for its end; if it is killed, the next run takes its lock over."
    )
