"""The work of the daemonsets role."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import astuple
from typing import ClassVar, NamedTuple

from ..module_utils._errors import UpkeepError
from ..module_utils._kube.auth import AUTH_ARGUMENT_SPEC
from ..module_utils._kube.client import Client
from ..module_utils._kube.objects import Json, Ref
from ..module_utils._manifest.documents import Document
from ..module_utils._rollout.options import ARGUMENT_SPEC, Options
from ..module_utils._rollout.workloads.daemonset import spec as daemonset
from ..plugin_utils._actions.arguments import validated
from ..plugin_utils._actions.manifests import has_chart, opened_chart, read_manifests
from ..plugin_utils._charts.chart import MissingKindError
from ..plugin_utils._components.base.action import ComponentAction
from ..plugin_utils._components.base.run import Run, refuse
from ..plugin_utils._upgrade.node.stale_pods import without_stale_warnings
from .k8s_daemonset_rollout import ALREADY_READ


class Entry(NamedTuple):
    arguments: Json
    params: Json
    options: Options
    documents: list[Document]
    warnings: list[str]


class ActionModule(ComponentAction):
    role = "daemonsets"
    argument_spec: ClassVar[Json] = {
        "drain_only": {"type": "bool", "default": False},
        "in_upgrade": {"type": "bool", "default": False},
    }

    def manage(self, run: Run, variables: Json) -> None:
        # An upgrade has the cluster's lock, and replaces drain-only pods in its own drains.
        undrained = {"drain": False} if self.params["in_upgrade"] else {}
        entries = self._read([run.options | entry | undrained for entry in variables.get("daemonsets_rollouts", [])])
        for entry in entries:
            if not self.params["drain_only"] or self._can_be_staged(entry):
                manifests = {ALREADY_READ: (entry.documents, entry.warnings)}
                result = self.roll_out(entry.arguments, self.task_vars | manifests)
                if release := entry.options.release:
                    run.add_release(release, result)
                run.add(without_stale_warnings(result) if self.params["in_upgrade"] else result)

    def _read(self, listed: list[Json]) -> list[Entry]:
        """A fault in the last entry must show before the first is rolled out."""
        entries, problems = [], []
        for number, arguments in enumerate(listed, 1):
            try:
                entries.append(self._entry(arguments))
            except UpkeepError as error:
                problems.append(f"daemonsets_rollouts, entry {number}: {error.message}")
        refuse(problems)
        return entries

    def _entry(self, arguments: Json) -> Entry:
        params = validated(self.credentials(arguments) | arguments, AUTH_ARGUMENT_SPEC | ARGUMENT_SPEC)
        options = Options.parse(params)
        if not (options.release and has_chart(params)):
            return Entry(arguments, params, options, *read_manifests(self, params))
        # The rollout renders it anew, as an earlier entry may bring its CRDs or what it looks up.
        with suppress(MissingKindError), opened_chart(self, params, options.release, self.connect(params)) as chart:
            return Entry(arguments, params, options, *chart.render())
        return Entry(arguments, params, options, [], [])

    def _can_be_staged(self, entry: Entry) -> bool:
        """Any other kind of entry would act twice in one upgrade, or replace pods on nodes that are not drained."""
        if entry.options.state != "present" or entry.options.nodes:
            return False
        return any(map(daemonset.is_drain_only, _targets(entry, self.connect(entry.params))))


def _targets(entry: Entry, client: Client) -> list[Json]:
    """The entry's DaemonSets, both as declared and as they are now."""
    namespace, name, labels = astuple(entry.options.selection)
    if not (entry.documents or entry.options.release):
        return client.list("apps/v1", "DaemonSet", namespace, labels, name and f"metadata.name={name}")
    declared = [
        obj | {"metadata": {"namespace": namespace} | obj["metadata"]}
        for obj in (document.body for document in entry.documents)
        if daemonset.is_daemonset(obj)
    ]
    return declared + [live for obj in declared if obj["metadata"]["namespace"] and (live := client.get(Ref.of(obj)))]
