"""Carries out the role's plan on one master: the file, then the flags and a restart, or the way back."""

from __future__ import annotations

import posixpath
import time
from datetime import datetime, timezone

from ....module_utils._errors import UpkeepError
from ..._control_plane.startup import RESTARTED_AT
from ..._control_plane.static_pod import failure
from ..._host.files import HostFiles
from .configs.base import ControllerConfig
from .configs.load import load_config
from .configs.static_pod import StaticPodConfig
from .controller import ControllerManager
from .journal import Journal
from .plan import Master, Plan


class Change:
    def __init__(self, host: HostFiles, master: Master, plan: Plan) -> None:
        self._host, self._master, self._plan = host, master, plan
        self._journal_path = posixpath.join(posixpath.dirname(master.dest), ".recycler-restart-owed.json")
        stored = host.read(self._journal_path)
        self._journal = None if stored is None else Journal.loads(stored, self._journal_path)

    @property
    def _file_in_use_changes(self) -> bool:
        return self._plan.write is not None and self._master.dest in self._master.config.flags().values()

    @property
    def needs_restart(self) -> bool:
        return bool(self._journal) or self._file_in_use_changes or self._plan.config != self._master.config

    def write_file(self) -> None:
        if self._plan.write is None:
            return
        self._host.make_folder_for(self._master.dest)
        if self._file_in_use_changes and not self._journal:
            self._note(self._new_journal())
        self._set_aside()
        self._host.write(self._master.dest, self._plan.write, mode="0644")

    def remove_file(self) -> None:
        if self._plan.remove:
            self._set_aside()
            self._host.remove(self._master.dest)

    def restart(self, controller: ControllerManager) -> None:
        controller.static_pod.check_access()
        current, config = self._master.config.file.text, self._marked(self._plan.config)
        journal = (self._journal or self._new_journal()).replacing(current, config.file.text)
        if self._master.files[self._master.dest] is None and self._plan.write is None:
            self._host.make_folder_for(self._journal_path)
        self._note(journal)
        try:
            controller.restart_with(config)
        except UpkeepError as error:
            raise failure(error, *self._go_back(controller, journal, config.file.text)) from None
        self._host.remove(self._journal_path)

    def _go_back(self, controller: ControllerManager, journal: Journal, written: str) -> tuple[str, bool]:
        name = self._master.config.file.name
        if not journal.sound:
            return "The new configuration stays, because the old one named a missing or invalid file.", False
        try:
            if self._host.read(name) not in (written, self._master.config.file.text):
                return f"Nothing was put back, because someone else has changed {name} meanwhile.", False
            if journal.pod is not None:
                self._host.write(self._master.dest, journal.pod)
            controller.restart_with(load_config(name, journal.old_config(written)))
            self._host.remove(self._journal_path)
        except UpkeepError as error:
            return f"Going back to the old configuration did not help: {error.message}", False
        return "The old configuration is back, and the controller manager is up with it.", True

    def _marked(self, config: ControllerConfig) -> ControllerConfig:
        """A static pod that differs from the running one, also where only the template has changed."""
        if not isinstance(config, StaticPodConfig):
            return config
        if config != self._master.config and self._master.dest not in config.flags().values():
            return config.annotated(RESTARTED_AT, None)
        return config.annotated(RESTARTED_AT, datetime.now(timezone.utc).isoformat())

    def _new_journal(self) -> Journal:
        master = self._master
        return Journal(sound=not master.faults(master.config), pod=master.files[master.dest])

    def _note(self, journal: Journal) -> None:
        self._host.write(self._journal_path, journal.dumps(), mode="0600")
        self._journal = journal

    def _set_aside(self) -> None:
        if self._plan.set_aside:
            dest = self._master.dest
            self._host.copy(dest, f"{dest}.rejected-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}")
