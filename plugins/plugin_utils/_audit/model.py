"""The audit as it is stored. docs/formats.md describes every field; within a format version, fields are only added."""

from __future__ import annotations

from typing import TypedDict

FORMAT_VERSION = 1
STATES = ("unread", "duplicate", "attention", "partial", "clean")  # the first that applies


class Finding(TypedDict):
    topic: str
    text: str


class Unread(TypedDict):
    part: str
    cause: str


class Certificate(TypedDict):
    name: str
    ends: str | None
    why_not: str | None


class Row(TypedDict):
    name: str
    state: str
    server: str | None
    user: str | None
    uid: str | None
    namespace: str | None
    same_as: list[str]
    api_server: str | None
    control_planes: dict[str, list[str]]  # the nodes of each version
    kubelets: dict[str, list[str]]
    skew: int | None
    certificates: list[Certificate]
    pods: dict[str, int] | None
    stale_daemonsets: list[str]
    failed_daemonsets: list[str]
    paused_daemonsets: list[str]
    troubled_releases: list[str]
    findings: list[Finding]
    unread: list[Unread]
    error: str | None
    failure: str | None


class Audit(TypedDict):
    format: str
    format_version: int
    playbook: str
    check_mode: bool
    outcome: str
    started: str
    seconds: float
    clusters: list[Row]


def empty_row(name: str) -> Row:
    return {
        "name": name,
        "state": "unread",
        "server": None,
        "user": None,
        "uid": None,
        "namespace": None,
        "same_as": [],
        "api_server": None,
        "control_planes": {},
        "kubelets": {},
        "skew": None,
        "certificates": [],
        "pods": None,
        "stale_daemonsets": [],
        "failed_daemonsets": [],
        "paused_daemonsets": [],
        "troubled_releases": [],
        "findings": [],
        "unread": [],
        "error": None,
        "failure": None,
    }
