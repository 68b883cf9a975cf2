"""How an action reaches inventory variables."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._actions.base import plain


class Variables:
    """The variables of `host`, which a play on localhost borrows from the first master, and then the play's own."""

    def __init__(self, templar: Any, task_vars: Mapping[str, Any], host: str) -> None:
        self._templar = templar
        self._own = task_vars
        self._borrowed = {} if host == task_vars["inventory_hostname"] else task_vars["hostvars"][host]

    def __call__(self, name: str) -> Any:
        if name in self._borrowed:
            return plain(self._borrowed[name])
        return plain(self._templar.template(self._own[name])) if name in self._own else None

    def __contains__(self, name: str) -> bool:
        return name in self._borrowed or name in self._own

    def folders(self) -> list[Path]:
        """Where a relative path may start: the inventory's folder, then the current one."""
        inventory = self("inventory_dir")
        return [*([Path(inventory)] if inventory else []), Path.cwd()]
