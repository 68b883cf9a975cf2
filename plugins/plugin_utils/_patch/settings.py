"""The variables that only patch_nodes reads."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...module_utils._errors import UpkeepError
from .._inventory import values
from .._inventory.lookup import Lookup, is_set, locate

REBOOTS = IF_NEEDED, ALWAYS, NEVER = ("if_needed", "always", "never")


@dataclass
class PatchSettings:
    tasks: str = ""  # the task file
    reboot: str = IF_NEEDED
    work: str = ""  # changes with the reboot setting and the task file's text


def read_patch_settings(lookup: Lookup, folders: Sequence[Path]) -> PatchSettings:
    tasks, reboot = (values.uncommented(lookup(f"upkeep_patch_{name}")) for name in ("tasks", "reboot"))
    mode = str(reboot).strip().lower().replace("-", "_").replace(" ", "_") if is_set(reboot) else IF_NEEDED
    if mode not in REBOOTS:
        raise UpkeepError(f"upkeep_patch_reboot is {reboot!r}, but must be if_needed, always or never.")
    path, text = "", b""
    if is_set(tasks):
        if not isinstance(tasks, str):
            raise UpkeepError("upkeep_patch_tasks must be the path of a task file.")
        path = locate(tasks.strip(), folders)
        if not Path(path).is_file():
            raise UpkeepError(f"upkeep_patch_tasks names {path}, which is no file on the controller.")
        text = Path(path).read_bytes()
    return PatchSettings(path, mode, hashlib.sha256(mode.encode() + text).hexdigest()[:12])
