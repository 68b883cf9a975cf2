"""One entry of the result's `daemonsets`."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..._kube.objects import Json, Ref


@dataclass
class Outcome:
    ref: Ref
    reasons: list[str]
    rows: list[Json] = field(default_factory=list)

    def result(self) -> Json:
        return {"name": self.ref.name, "namespace": self.ref.namespace, "reasons": self.reasons, "nodes": self.rows}

    def having(self, outcome: str) -> list[Json]:
        return [row for row in self.rows if row["outcome"] == outcome]
