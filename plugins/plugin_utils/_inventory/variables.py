"""How an action reaches inventory variables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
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
        return plain(self._borrowed[name]) if name in self._borrowed else self._own_value(name)

    def of_role(self, names: Iterable[str]) -> dict[str, Any]:
        """The values that are set. Here what the play or the role's caller sets comes before what is borrowed."""
        from_inventory = self._own["hostvars"].raw_get(self._own["inventory_hostname"])
        values = {}
        for name in names:
            set_by_play = name in self._own and self._own[name] != from_inventory.get(name)
            values[name] = self._own_value(name) if set_by_play else self(name)
        # An AWX survey's question that was left blank arrives as an empty string.
        return {name: value for name, value in values.items() if value not in (None, "")}

    def __contains__(self, name: str) -> bool:
        return name in self._borrowed or name in self._own

    def folders(self) -> list[Path]:
        """Where a relative path may start: the inventory's folder, then the current one."""
        inventory = self("inventory_dir")
        return [*([Path(inventory)] if inventory else []), Path.cwd()]

    def _own_value(self, name: str) -> Any:
        return plain(self._templar.template(self._own[name])) if name in self._own else None
