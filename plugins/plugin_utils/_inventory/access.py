"""What the role cluster_facts found, for every other role."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._kube.objects import Json
from .._actions.results import rebuild
from .settings import Settings


@dataclass
class ClusterAccess:
    """`__upkeep_cluster`: the cluster as one host's variables describe it. It holds credentials."""

    api: Json = field(default_factory=dict)  # the auth options
    platform: str = "none"
    node_name: str = ""
    settings: Settings = field(default_factory=Settings)
    identity: Json = field(default_factory=dict)  # what the host said of itself, so that it is asked once
    is_own: bool = False  # and not borrowed from the first master

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> ClusterAccess:
        return rebuild(cls, data, settings=Settings(**data.get("settings", {})))
