"""What the tasks of one run tell the report, in the order in which it happened."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .model import Check, Plan, Release

DONE = "done"


@dataclass(frozen=True)
class Event:
    """A host starts a `phase`, hands over a `rollout`, has a cause `held` back for its rescue, or is rescued from a
    `failure`; or the run made its `plan` or `checks`, or `paused`; or the report was `written`."""

    kind: str
    time: float
    host: str
    phase: str | None = None
    task: str | None = None
    cause: str | None = None
    rollouts: list[dict[str, Any]] = field(default_factory=list)
    rolled_back: bool = False
    plan: Plan | None = None
    checks: list[Check] = field(default_factory=list)


@dataclass(frozen=True)
class Run:
    playbook: str
    started: float
    check_mode: bool
    directory: str


@dataclass(frozen=True)
class Snapshot:
    """The cluster at one moment. Images are keyed by namespace/name; `daemonsets` is k8s_daemonset_info's list."""

    api_server: str | None = None
    kubelets: dict[str, str] = field(default_factory=dict)
    ready: dict[str, bool] = field(default_factory=dict)
    images: dict[str, list[str]] = field(default_factory=dict)
    daemonsets: list[dict[str, Any]] | None = None
    error: str | None = None
    control_planes: dict[str, str] = field(default_factory=dict)
    server: str | None = None
    user: str | None = None
    releases: list[Release] | None = field(default_factory=list)
    cordoned: dict[str, bool] = field(default_factory=dict)
    namespace: str | None = None


def is_unreported(events: list[Event]) -> bool:
    """Whether a host entered a phase, or had a cause held back, that no written report covers."""
    for event in reversed(events):
        if event.kind in ("written", "phase", "held"):
            return event.kind != "written"
    return False
