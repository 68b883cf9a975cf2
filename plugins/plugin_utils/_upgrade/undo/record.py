"""What a host notes beside the copy of its old version, and what follows from that."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import NamedTuple

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.objects import Json
from ....module_utils._maintenance.pods import is_serving
from ....module_utils._versioned import load_versioned
from ..._platforms.versions import kubelet_version, plain_version
from ..host import HostFacts

FORMAT = 1
FOLDER = "/var/lib/upkeep/undo"
# In the first and the last of these stages the host is as the copy has it.
SAVED, CHANGING, INSTALLED, RESTORED = "saved", "changing", "installed", "restored"


class Record(NamedTuple):
    kubelet: str  # the version in the copy
    target: str
    source: str
    stage: str = SAVED
    attempt: str = ""  # the node maintenance that wrote the stage
    restarted_at: int = 0  # by the host's clock
    reconfigure: bool = False  # an undo took back what a master's control plane step wrote for its kubelet
    passed: str = ""  # the last version on the way whose `kubeadm upgrade node` has run
    cri_socket: str = ""  # a worker's annotation, which kubeadm removes from 1.34 on and needs before

    def dump(self) -> str:
        return json.dumps({"version": FORMAT, **self._asdict()})


def load(text: str, host: str) -> Record:
    if record := load_versioned(text, FORMAT, Record):
        return record
    raise UpkeepError(
        f"{FOLDER}/record.json on {host} is not in format {FORMAT}. "
        "Finish that upgrade with the release that began it, or remove the folder."
    )


def is_way_back(record: Record, host: HostFacts, attempt: str, read_node: Callable[[], Json | None]) -> bool:
    """Whether the copy is to be kept, as the host may be half upgraded. Otherwise the host as it is now counts."""
    if record.target != host.target and (node := read_node()) and is_serving(node):
        # An earlier upgrade was finished, by whatever means, if the node runs another version than the copy's.
        running = plain_version(kubelet_version(node))
        if running != record.kubelet:
            return False
    if host.version == host.target or record.stage in (CHANGING, INSTALLED):
        return True
    return (record.stage, record.attempt) == (SAVED, attempt)
