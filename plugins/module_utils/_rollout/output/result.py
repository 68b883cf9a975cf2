"""One entry of the result's `daemonsets` and `workloads`."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..._kube.objects import Json, Ref

_WORST_FIRST = ("failed", "stale", "restored", "updated", "skipped")


@dataclass
class Outcome:
    ref: Ref
    reasons: list[str]
    rows: list[Json] = field(default_factory=list)  # of a DaemonSet's nodes
    state: str | None = None  # of another kind, with its `reason`
    reason: str | None = None
    pods: list[str] = field(default_factory=list)  # those that another kind is going to lose
    failure: str | None = None  # it stays, also once a rollback has brought the old pods back
    log: str | None = None
    paused: Json | None = None

    def result(self) -> Json:
        named = {"name": self.ref.name, "namespace": self.ref.namespace}
        return {**named, "reasons": self.reasons, "nodes": self.rows, "paused": self.paused}

    def as_workload(self) -> Json:
        worst = next((rows[0] for name in _WORST_FIRST if (rows := self.having(name))), {})
        state = "paused" if self.paused else self.state
        details = {
            "reason": self.failure or self.reason or worst.get("reason"),
            "log": self.log or next((row["log"] for row in self.rows if "log" in row), None),
        }
        return {
            "kind": self.ref.kind,
            "namespace": self.ref.namespace,
            "name": self.ref.name,
            "outcome": "failed" if self.failure else state or worst.get("outcome", "unchanged"),
            "reasons": self.reasons,
            **{name: value for name, value in details.items() if value},
        }

    def having(self, outcome: str) -> list[Json]:
        return [row for row in self.rows if row["outcome"] == outcome]
