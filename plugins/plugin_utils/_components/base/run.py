"""One run of a component role: several rollouts, added up to one task result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.client import Client
from ....module_utils._kube.objects import Json, Ref


def refuse(problems: list[str]) -> None:
    """For problems that were found before the first write."""
    if problems:
        raise UpkeepError("\n".join([*problems, "Nothing was changed."]), problems=problems)


@dataclass
class Run:
    connect: Callable[[], Client]
    # Runs k8s_daemonset_rollout with these arguments, and returns its result.
    module: Callable[[Json], Json]
    options: Json
    wait_timeout: int
    check_mode: bool
    warn: Callable[[str], None]
    changed: bool = False
    daemonsets: list[Json] = field(default_factory=list)
    releases: list[Json] = field(default_factory=list)
    checks: list[Json] = field(default_factory=list)
    diffs: list[Json] = field(default_factory=list)

    @property
    def client(self) -> Client:
        return self.connect()

    def roll(self, support: list[Json], workloads: list[Json], strategy: str, **arguments: Any) -> None:
        """`recreate` deletes all that it is given, so accounts, classes and the like are kept out of its reach."""
        if strategy == "recreate" and not self.check_mode:
            self.apply(support)
            support = []
        self.call({**self.options, "definition": support + workloads, "strategy": strategy, **arguments})

    def apply(self, definition: list[Json]) -> None:
        """For objects without pods."""
        self.call({"definition": definition})

    def remove(self, definition: list[Json]) -> None:
        if definition:
            self.call({"definition": definition, "state": "absent", "wait_timeout": self.wait_timeout})

    def delete_namespace(self, live: Json) -> None:
        """The module never does this."""
        ref = Ref.of(live)
        if not self.check_mode and "deletionTimestamp" not in live["metadata"]:
            self.client.delete(ref, uid=live["metadata"]["uid"])
        self.changed = True
        self.diffs.append({"before": f"{ref}\n", "after": ""})

    def call(self, arguments: Json) -> None:
        self.add(self.module(arguments))

    def add_release(self, release: Ref, result: Json) -> None:
        found: Json = {"revision": None, "workloads": [], "pruned": []}
        found.update({key: result[key] for key in found if key in result})
        self.releases.append({"namespace": release.namespace, "name": release.name, **found})

    def add(self, result: Json) -> None:
        """Takes in a rollout's result, and fails if it did."""
        self.changed |= bool(result.get("changed"))
        self.daemonsets += result.get("daemonsets", [])
        self.checks += result.get("checks", [])
        diff = result.get("diff", [])
        self.diffs += diff if isinstance(diff, list) else [diff]
        for warning in result.get("warnings", ()):
            self.warn(warning)
        if result.get("failed"):
            raise UpkeepError(result["msg"], rolled_back=result.get("rolled_back", False))
