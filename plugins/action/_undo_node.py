"""Keeps a node's old version until the new one works, and puts it back if it does not."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar

from ansible.errors import AnsibleError

from ..module_utils._errors import UpkeepError
from ..module_utils._kube.client import ApiError
from ..module_utils._kube.objects import Json
from ..module_utils._maintenance.pods import few
from ..plugin_utils._host.shell import probe, role_script
from ..plugin_utils._upgrade.action import UpgradeAction
from ..plugin_utils._upgrade.lock.cluster_lock import check_unless_unreachable
from ..plugin_utils._upgrade.undo.health import Health
from ..plugin_utils._upgrade.undo.journal import telling_lines
from ..plugin_utils._upgrade.undo.record import CHANGING, INSTALLED, SAVED, Record
from ..plugin_utils._upgrade.undo.store import Store

# For a node that a failed hook has only just restarted.
GRACE_SECONDS = 20


class ActionModule(UpgradeAction):
    _requires_connection = True
    argument_spec: ClassVar[dict[str, Any]] = {
        "step": {"type": "str", "choices": ["save", "undo", "discard"], "required": True},
        "steps": {"type": "dict", "required": True},
        # The results of node_maintenance's steps.
        "began": {"type": "dict", "default": {}},
        "drained": {"type": "dict", "default": {}},
    }

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        self._attempt = params["began"].get("attempt")
        if params["step"] == "undo":
            return self._undo()
        if self.platform.can_undo and not self._task.check_mode:
            if params["step"] == "save":
                self._store.save(SAVED, self._attempt)
            else:
                self._store.discard()
        return {}

    @cached_property
    def _store(self) -> Store:
        return Store(self, self.steps.host)

    @cached_property
    def _health(self) -> Health:
        return Health(self, self.steps.host)

    def _undo(self) -> Json:
        """Never fails, so that the run ends with the first failure."""
        self._said: list[str] = []
        self._changed = keep_cordon = False
        if self._attempt and self.params["drained"].get("attempt") == self._attempt:
            try:
                keep_cordon = not self._bring_back()
            except (UpkeepError, AnsibleError) as error:
                outcome = "The way back failed too" if self._changed else "Nothing could be undone"
                self._said.append(f"{outcome}: {error.message}")
                keep_cordon = True
        text = "\n".join(self._said)
        return {"changed": self._changed, "attempt": self._attempt, "text": text, "keep_cordon": keep_cordon}

    def _bring_back(self) -> bool:
        """Returns whether the node may take pods again."""
        name = self.steps.host.node_name
        if self.platform.can_undo:
            self._store.read()
        record = self._store.record
        if record and record.target != self.steps.host.target:
            record = None
        install_failed = record is not None and (record.stage, record.attempt) == (CHANGING, self._attempt)
        is_well = not install_failed and self._is_well(record)
        # A kubelet that still runs has no part in a failed install.
        if self._health.of_process(0) if install_failed else not is_well:
            # The time was taken once the restart was through.
            self._quote_journal(record.restarted_at - 1 if record and record.restarted_at else 0)
        if record and not is_well:
            return self._restore(record)
        if self.steps.programs and not self.platform.can_undo:
            self._said.append(f"Nothing was undone on {name}: OpenShift's packages are not downgraded.")
        elif not is_well:
            self._said.append(f"Nothing was undone on {name}, which has no copy of an older version.")
        return is_well

    def _is_well(self, record: Record | None) -> bool:
        host, grace = self.steps.host, min(GRACE_SECONDS, self.cluster.settings.wait_timeout)
        is_new = record.stage == INSTALLED if record else False
        if self.platform.can_undo and self._health.of_process(grace):
            return False
        try:
            if self._health.of_node(host.target if is_new else None, grace):
                return False
            return not (is_new and self._health.of_own_pods(self.params["began"]["unwell"], grace))
        except ApiError:
            # Only a master's kubelet can be why the API is gone.
            if host.is_master:
                return False
            raise

    def _quote_journal(self, since: int) -> None:
        unit = self.platform.node_unit(self.cluster.settings)
        lines: list[str] = []
        with suppress(UpkeepError):
            lines = telling_lines(probe(self, role_script("node_upgrade/journal.sh"), [unit, since])["journal"])
        where = f"The journal of {unit} on {self.host_name}"
        self._said += [f"{where} says:", *(f"  {line}" for line in lines)] if lines else [f"{where} gave no error."]

    def _restore(self, record: Record) -> bool:
        name, patience = self.steps.host.node_name, self.cluster.settings.wait_timeout
        check_unless_unreachable(self.run_state, self.client)
        self.progress(f"{self.host_name}: put back kubelet {record.kubelet} and its configuration")
        self._changed = True
        restored = self._store.restore(record)
        if restored.files:
            self._said.append(f"Put back: {few(restored.files)}. What they replaced is in {restored.kept_in}.")
        lacking = self._health.of_process(patience)
        lacking = lacking or self._health.of_node(record.kubelet, patience, restored.stopped_at)
        unwell = [] if lacking else self._health.of_own_pods(self.params["began"]["unwell"], patience)
        if lacking := lacking or self._health.of_node(record.kubelet, patience, restored.stopped_at):
            self._said.append(
                f"The way back failed too: kubelet {record.kubelet} is installed again, but {lacking[0]}."
            )
            self._quote_journal(restored.stopped_at)
        elif unwell:
            self._said.append(f"{name} is Ready on {record.kubelet} again, but {few(unwell)}.")
        else:
            self._said.append(f"The upgrade of {name} was undone: it is Ready on {record.kubelet}.")
        return not (lacking or unwell)
