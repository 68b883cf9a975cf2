"""The steps of the recycler role on one master."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, ClassVar

from ..module_utils._errors import UpkeepError
from ..module_utils._text import first_few
from ..plugin_utils._components.recycler import diff, masters
from ..plugin_utils._components.recycler.admission import Admission
from ..plugin_utils._components.recycler.change import Change
from ..plugin_utils._components.recycler.controller import ControllerManager
from ..plugin_utils._components.recycler.plan import Master, Plan, plan, templates, wanted_state
from ..plugin_utils._components.recycler.reader import LAYOUTS, read_master
from ..plugin_utils._components.recycler.stored_config import CONFIG_MAP, StoredConfig
from ..plugin_utils._host.files import HostFiles
from ..plugin_utils._report.action import ReportedAction


class ActionModule(ReportedAction):
    argument_spec: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "required": True, "choices": ["inspect", "admission", "file", "activate", "persist"]},
        "state": {"type": "str"},
        "image": {"type": "str"},
        "openshift_image": {"type": "str"},
        "main": {"type": "bool", "default": False},
        "elsewhere": {"type": "list", "elements": "dict", "default": []},
    }
    _requires_connection = True

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        task_vars = self.task_vars
        self._host = HostFiles(self, task_vars)
        self._openshift = self.cluster.platform == "openshift3"
        self._state = wanted_state(params["state"], params["image"], by_default=self._openshift or params["main"])
        if params["step"] == "inspect":
            return self._inspect()
        if self._state is None:
            return {}
        if self.cluster.platform not in LAYOUTS:
            raise UpkeepError(f"{task_vars['inventory_hostname']} is neither a kubeadm nor an OpenShift 3 master.")
        if len(task_vars["ansible_play_batch"]) > 1 and self._task.get_play().strategy.endswith(("free", "pinned")):
            raise UpkeepError(
                "Under this play's strategy the masters would restart together. Use linear, or serial: 1."
            )
        steps = {"admission": self._admission, "file": self._file, "activate": self._activate, "persist": self._persist}
        try:
            result = steps[params["step"]]()
        except UpkeepError as error:
            error.fields.setdefault("changed", self._host.changed)
            raise
        changes = result.pop("diff")
        result["changed"] = bool(changes) or self._host.changed or result.get("restarted", False)
        return {**result, "diff": changes} if self._task.diff else result

    def _inspect(self) -> dict[str, Any]:
        if self.cluster.platform not in LAYOUTS:
            return {"problems": [], "mends": []}
        stored = None
        with suppress(UpkeepError):  # preflight has a check of its own for the API
            stored = self._stored()
        try:
            master = self._read_master(stored)
            faults = [*master.faults(master.config).values(), *master.faults(master.cluster).values()]
            if self._state:
                self._warn_of_admission(master)
                return {"problems": [], "mends": [f"{fault}. This run repairs it." for fault in faults]}
        except UpkeepError as error:
            return {"problems": [error.message], "mends": []}
        fix = "Put a valid pod template there, or set recycler_state to present or absent."
        return {"problems": [f"{fault}. {fix}" for fault in faults], "mends": []}

    def _admission(self) -> dict[str, Any]:
        self._warn_of_admission(self._read_master(self._stored()))
        return {"diff": []}

    def _warn_of_admission(self, master: Master) -> None:
        wanted = self._plan(master)
        if self._state == "present":
            admission = Admission(lambda auth: self.connect(self.cluster.api | auth), self._openshift)
            for warning in admission.warnings(templates(master, wanted)):
                self.warn(warning)

    def _file(self) -> dict[str, Any]:
        master = self._read_master(self._stored())
        wanted = self._plan(master)
        if wanted.write is not None:
            Change(self._host, master, wanted).write_file()
        return {"diff": _file_diff(master, wanted)}

    def _activate(self) -> dict[str, Any]:
        if self.params["main"] and masters.an_earlier_one_failed(self.task_vars):
            raise UpkeepError("This master was not restarted, because the recycler failed on an earlier one.")
        stored = self._stored()
        master = self._read_master(stored)
        wanted = self._plan(master)
        change = Change(self._host, master, wanted)
        change.write_file()
        if not self._task.check_mode:
            controller = ControllerManager(
                self._host, self.client, self.cluster.node_name, self._openshift, self.progress
            )
            if change.needs_restart:
                change.restart(controller)
            elif self._state == "present":
                controller.require_up(master.config)
        if wanted.kept and (self.params["image"] or self._state == "absent"):
            self.warn(f"{self.cluster.node_name} keeps {' and '.join(wanted.kept)}, which the role did not write.")
        changes = _file_diff(master, wanted) + diff.of_config(master.config, wanted.config)
        if self._state == "absent":
            changes += self._save(stored, wanted)
            change.remove_file()
            changes += diff.of_text(master.dest, master.files[master.dest], None) * wanted.remove
        return {
            "diff": changes,
            "restarted": change.needs_restart,
            "dest": master.dest,
            "other_masters": masters.others(self.task_vars),
            "persist": self._state == "present" and wanted.cluster != master.cluster,
        }

    def _persist(self) -> dict[str, Any]:
        """kubeadm's configuration holds for all masters, so it may name only a file that they all have."""
        stored = self._stored()
        master = self._read_master(stored)
        lacking = first_few(masters.without_file(self.params["elsewhere"]))
        if not lacking or self._task.check_mode:
            return {"diff": self._save(stored, self._plan(master))}
        self.warn(
            f"{CONFIG_MAP} stays as it is while {master.dest} is not known to be on {lacking}. "
            "Run the role there too, or the next kubeadm upgrade drops the recycler's flags."
        )
        return {"diff": []}

    def _stored(self) -> StoredConfig | None:
        return None if self._openshift else StoredConfig(self.client)

    def _read_master(self, stored: StoredConfig | None) -> Master:
        return read_master(self._host, LAYOUTS[self.cluster.platform], stored.config if stored else None)

    def _plan(self, master: Master) -> Plan:
        from_registry = self.cluster.settings.images["recycler"]
        default = (self.params["openshift_image"] or from_registry) if self._openshift else None
        return plan(master, self._state == "present", (self.params["image"] or "").strip() or default)

    def _save(self, stored: StoredConfig | None, wanted: Plan) -> diff.Diff:
        if stored is None or wanted.cluster is None:
            return []
        if not self._task.check_mode:
            stored.save(wanted.cluster)
        return diff.of_config(stored.config, wanted.cluster)


def _file_diff(master: Master, wanted: Plan) -> diff.Diff:
    return [] if wanted.write is None else diff.of_text(master.dest, master.files[master.dest], wanted.write)
