"""The report as it is stored. docs/formats.md describes every field; within a format version, fields are only added."""

from __future__ import annotations

from typing import TypedDict

FORMAT_VERSION = 1
STATES = ("current", "stale", "failed", "skipped")


class Versions(TypedDict):
    before: str | None
    after: str | None


class Node(TypedDict):
    name: str
    ready: bool | None
    cordoned: bool | None  # absent from older reports
    control_plane: Versions
    kubelet: Versions


class Phase(TypedDict):
    name: str
    start: float
    seconds: float


class Host(TypedDict):
    name: str
    outcome: str
    phases: list[Phase]


class Cell(TypedDict):
    node: str
    state: str
    now: str | None  # absent from older reports
    rollout: str | None
    reason: str | None


class Images(TypedDict):
    before: list[str] | None
    after: list[str] | None


class Pause(TypedDict):
    since: str
    batches: int
    nodes: list[str]


class Sample(TypedDict):
    subject: str
    value: str
    passed: bool


class Check(TypedDict):
    name: str
    kind: str
    of: str
    batch: int | None
    passed: bool
    bound: str
    count: int
    samples: list[Sample]


class DaemonSet(TypedDict):
    namespace: str
    name: str
    drain_only: bool | None
    config_verified: bool | None
    paused: Pause | None  # absent from older reports
    images: Images
    reasons: list[str]
    nodes: list[Cell]


class Workload(TypedDict):
    kind: str
    namespace: str
    name: str
    state: str
    reason: str


class Drift(TypedDict):
    object: str
    reason: str


class Release(TypedDict):
    namespace: str
    name: str
    revision: int | None
    unfinished: bool
    paused: bool
    workloads: list[Workload]
    drift: list[Drift]
    error: str | None


class PodFailure(TypedDict):
    daemonset: str
    node: str
    reason: str
    log: str


class Failure(TypedDict):
    host: str
    phase: str | None
    task: str | None
    cause: str
    pods: list[PodFailure]
    rolled_back: bool  # absent from older reports


class Drain(TypedDict):
    host: str
    node: str
    evicted: list[str]
    lost_pods: list[str]
    lost_data: list[str]
    down: list[str]
    unwell: list[str]


class Plan(TypedDict):
    batches: list[list[str]]
    drains: list[Drain]


class Report(TypedDict):
    format_version: int
    playbook: str
    check_mode: bool
    outcome: str
    started: str
    seconds: float
    cluster_error: str | None
    server: str | None  # this and `user` are absent from older reports
    user: str | None
    namespace: str | None  # absent from older reports
    api_server: Versions
    nodes: list[Node]
    hosts: list[Host]
    daemonsets: list[DaemonSet]
    failures: list[Failure]
    plan: Plan | None  # this and `paused` are absent from older reports
    paused: str | None
    checks: list[Check]  # absent from older reports
    releases: list[Release] | None  # None if they could not be listed; absent from older reports


def identity(report: Report) -> str | None:
    """The server and the user, as far as the report has them."""
    server, user = report.get("server"), report.get("user")
    return f"{server} as {user}" if server and user else server
