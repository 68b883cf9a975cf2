"""Finds the backup, checks all that a restore needs, and plans it. It changes nothing, but that it pulls images."""

from __future__ import annotations

import time
from typing import Any, ClassVar

from ..module_utils._errors import UpkeepError
from ..module_utils._kube.objects import Json
from ..module_utils._maintenance.waiting import wait_until_healthy
from ..module_utils._text import first_few
from ..plugin_utils._inventory import values
from ..plugin_utils._inventory.known_variables import misspelt
from ..plugin_utils._inventory.lookup import is_set
from ..plugin_utils._inventory.variables import Variables
from ..plugin_utils._platforms.versions import kubelet_version
from ..plugin_utils._restore import catalog, cluster, description, plan, record, refusals, steps, survey
from ..plugin_utils._restore.action import PATIENCE_SECONDS, RestoreAction
from ..plugin_utils._restore.etcd_tool import bump_for
from ..plugin_utils._restore.plan import Master, Plan
from ..plugin_utils._restore.programs import Programs
from ..plugin_utils._restore.refusals import refuse
from ..plugin_utils._upgrade.cluster import read_nodes

NAME = "upkeep_restore_from"


class ActionModule(RestoreAction):
    argument_spec: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "choices": ["survey", "choose", "inspect", "judge", "gather", "plan"], "required": True}
    }

    def _survey(self) -> None:
        name, groups = str(self.host_name), self.task_vars["group_names"]
        if "masters" in groups or self._wanted():
            try:
                self.keep(f"survey {name}", survey.take(self, name, groups, self.settings))
            except UpkeepError as error:
                if "masters" in groups:
                    raise
                self.warn(f"{name} is left out: {error.message}")

    def _choose(self) -> dict[str, Any]:
        surveys, masters, wanted = self.surveys, self.master_names, self._wanted()
        backups = catalog.group([folder for name in masters if name in surveys for folder in surveys[name].folders])
        for typed, known in misspelt(self.task_vars).items():
            self.warn(f"{typed} has no effect. Did you mean {known}?")
        if not wanted:
            for cause in refusals.of_hosts(masters, surveys):
                self.warn(cause)
            said = f"{catalog.listing(backups, masters)}\nNothing was changed. To restore one, add -e {NAME}=NAME."
            self.progress(said)
            return {"goes_on": False, "msg": said}
        refuse(refusals.of_hosts(masters, surveys))
        backup = catalog.pick(backups, wanted, masters)
        refuse(refusals.of_folders(masters, backup))
        self.keep("backup", backup)
        return {"goes_on": True}

    def _inspect(self) -> None:
        found, folder = self.recall(f"survey {self.host_name}"), self.recall("backup")[self.host_name]
        self.keep(f"inspect {self.host_name}", steps.inspect(self, found, folder, self.settings.backup_dir))

    def _judge(self) -> dict[str, Any]:
        by_name: dict[str, Master] = self.of_all_masters("inspect")
        masters, backup = list(by_name.values()), self.recall("backup")
        trusted = {name: each.authorities for name, each in self.surveys.items()}
        refuse(refusals.of_backup(masters, trusted, time.time()))
        if not any(trusted.values()):
            self.warn("No host has a certificate authority left, so it was not checked that the backup is theirs.")
        for master in masters:
            if master.contents.snapshot and not master.contents.snapshot_has_authority:
                self.warn("The snapshot is encrypted, so only the files beside it show that it is this cluster's.")
            master.programs = plan.programs_for(master, plan.oldest_api_server(masters))
        earlier = record.to_go_on_with(
            {each.name: record.load(each.survey.record, each.name) for each in masters if each.survey.record},
            {each.name: each.folder.name for each in masters},
            {each.name: each.data_of for each in masters},
            plan.members_of(masters),
            [each.contents.snapshot for each in masters],
        )
        source = plan.source_among(masters, earlier).name
        draft = Plan(catalog.name_of(backup), catalog.taken(backup), by_name, source, earlier, is_resumed=bool(earlier))
        if plan.is_finished(earlier):
            return {"goes_on": False, "msg": self._confirm(draft)}
        self.keep("plan", draft)
        return {"goes_on": True}

    def _confirm(self, finished: Plan) -> str:
        when = description.shown(max(each.started_at for each in finished.records.values()))
        said = f"{finished.name} was restored at {when} already, so this run has changed nothing."
        try:
            self.client.transport.patience = PATIENCE_SECONDS
            wait_until_healthy(
                lambda: cluster.lacking(self.client, finished), "it", self.progress, patience=PATIENCE_SECONDS
            )
        except UpkeepError as error:
            raise UpkeepError(f"{said} {error.message} {record.TO_RESTORE_ANEW}") from None
        self.warn(f"{said} {record.TO_RESTORE_ANEW}")
        return said

    def _gather(self) -> None:
        draft: Plan = self.recall("plan")
        master, causes = draft.masters[self.host_name], []
        programs = Programs(self, master, self.settings)
        if not draft.has_started(master):
            causes += [f"{master.name}: {cause}" for cause in programs.lacking()]
        if not draft.has_data(master):
            causes += refusals.of_room(master, draft.masters[draft.source].contents.snapshot_bytes)
            try:
                master.tool = programs.find_tool(pull=not self._task.check_mode)
                if master.tool and master.name == draft.source:
                    master.revision = master.tool.revision(self, master.path)
            except UpkeepError as error:
                causes.append(f"{master.name}: {error.message}")
        self.keep(f"gather {self.host_name}", (master, causes))

    def _plan(self) -> dict[str, Any]:
        planned: Plan = self.recall("plan")
        gathered = self.of_all_masters("gather")
        planned.masters = {name: master for name, (master, _) in gathered.items()}
        nodes, pods, losses = self._present(planned)
        refuse([*(cause for _, causes in gathered.values() for cause in causes), *self._others(planned, pods)])
        first = next(iter(planned.records.values()), None) or self._new_record(planned)
        for name, master in planned.masters.items():
            planned.records.setdefault(name, first._replace(folder=master.folder.name))
            if not master.contents.snapshot:
                self.warn(f"{master.path}/etcd.db on {name} is missing or damaged. That of {planned.source} is whole.")
        said = "\n".join([*plan.lines(planned), *losses, self._kubelets(planned, nodes)])
        self.progress(said)
        self.keep("plan", planned)
        return {"changed": self._task.check_mode, "goes_on": not self._task.check_mode, "msg": said}

    def _new_record(self, planned: Plan) -> record.Record:
        masters, source, now = list(planned.masters.values()), planned.masters[planned.source], time.time()
        numbers = [record.load(each.survey.record, each.name).number for each in masters if each.survey.record]
        can_bump = all(each.tool.can_bump for each in masters if each.tool)
        bump = bump_for(source.revision, now) if can_bump else 0
        attempt, number = description.new_name(now), max(numbers, default=0) + 1
        return record.Record(attempt, number, source.contents.snapshot, plan.members_of(masters), bump)

    def _present(self, planned: Plan) -> tuple[dict[str, Json], list[Json], list[str]]:
        """The Nodes, the static pods, and what would be lost."""
        if any(map(planned.has_started, planned.masters.values())):
            return {}, [], []
        lost = f"Lost: all that was written since {description.shown(planned.taken)}. What was deleted comes back."
        try:
            self.client.transport.patience = PATIENCE_SECONDS
            nodes, pods = read_nodes(self.client), cluster.static_pods(self.client)
            listed = [f"  {line}" for line in cluster.written_since(self.client, planned.taken)]
        except UpkeepError as error:
            return {}, [], [lost, f"  It cannot be listed. {error.message}"]
        return nodes, pods, [lost, *listed, "  Other kinds, custom resources among them, are not listed."]

    def _others(self, planned: Plan, pods: list[Json]) -> list[str]:
        """They are asked, as the API calls a pod ready for a while after its host is gone."""
        urls = refusals.other_members(list(planned.masters.values()), pods)
        running = steps.listening(self, urls)
        if silent := [url for url in urls if url not in running]:
            self.warn(f"etcd once had a member at {', '.join(silent)}. It does not answer, and is left out.")
        return list(refusals.of_others(running))

    def _kubelets(self, planned: Plan, nodes: dict[str, Json]) -> str:
        versions = {name: kubelet_version(node) for name, node in nodes.items()}
        versions |= {each.host.node_name: each.host.version for each in self.surveys.values() if each.host.version}
        masters = list(planned.masters.values())
        versions |= {each.survey.host.node_name: each.programs.get("kubelet") for each in masters}
        too_new = plan.too_new(versions, plan.oldest_api_server(masters))
        said = f"Kubelets that would be too new: {first_few(too_new) or 'none'}."
        unknown = [name for name, each in self.surveys.items() if each.host.node_name not in versions]
        unknown += [name for name in self.task_vars["groups"].get("nodes", ()) if name not in self.surveys]
        return f"{said} Not asked, or no answer: {first_few(unknown)}." if unknown else said

    def _wanted(self) -> str:
        given = values.uncommented(Variables(self._templar, self.task_vars, self.master_names[0])(NAME))
        try:
            return values.text(given) if is_set(given) else ""
        except ValueError as error:
            raise UpkeepError(f"{NAME} is {given!r}, but {error}: the name of one backup.") from None
