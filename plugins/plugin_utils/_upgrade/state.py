"""The plan, as the typed values that pass from task to task."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._kube.objects import Json
from .._actions.results import rebuild
from .host import HostFacts

UPGRADE, POST_HOOK = "upgrade", "post_hook"


@dataclass
class HostPlan:
    """`__upkeep_steps`: what is left to do on one host."""

    host: HostFacts
    covers: list[str] = field(default_factory=list)  # of control_plane and node: what this run answers for
    control_plane: str | None = None  # UPGRADE, POST_HOOK or nothing
    node: str | None = None  # likewise
    node_without_pods: str | None = None  # what `node` would be if no drain-only pod were stale
    programs: bool = False  # whether the node's step installs any
    downloads: bool = False
    kubeadm: list[str] = field(default_factory=lambda: ["node"])  # the words after `kubeadm upgrade`
    backup: bool = False
    pods: list[Json] = field(default_factory=list)  # the drain-only DaemonSets whose pod is stale here
    was_ready: bool = True
    stops: bool = False  # upkeep_stop_at is set
    is_checked: bool = False  # upkeep_health_checks is set
    before_drain: str = ""  # the hook's task file
    # See planning/task_files.py.
    tasks: list[str] = field(default_factory=list)  # the task files that this host runs
    includes: dict[str, list[str]] = field(default_factory=dict)  # those that any host runs, in order, by folder

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> HostPlan:
        return rebuild(cls, data, host=HostFacts(**data["host"]))


@dataclass
class Plays:
    """`hostvars.localhost.__upkeep_plays`: each play's hosts and batches."""

    hosts: list[str]
    control_planes: list[str]
    master_nodes: list[str]
    workers: list[str]
    components: list[str]  # the first of them that --limit leaves runs them
    serial: list[int | str]  # each batch of workers, once the drains are planned
    serial_limit: list[int | str]  # as the inventory gives it
    max_fail_percentage: int


@dataclass
class UpgradePlan:
    """`__upkeep_plan`: the whole run."""

    steps: dict[str, HostPlan]  # by inventory name
    plays: Plays
    covers_nodes: bool
    moves_image_streams: bool

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> UpgradePlan:
        steps = {name: HostPlan.of(each) for name, each in data["steps"].items()}
        return rebuild(cls, data, steps=steps, plays=Plays(**data["plays"]))
