"""Finds a component role's variables, which a play on localhost does not see when they are in [OSEv3:vars]."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any


def look_up(names: Iterable[str], task_vars: Mapping[str, Any], template: Callable[[Any], Any]) -> dict[str, Any]:
    """The values that are set: the play's or role's own first, then the first master's, then this host's."""
    hostvars = task_vars["hostvars"]
    master = next(iter(task_vars["groups"].get("masters", [])), None)
    of_master = hostvars[master] if master else {}
    from_inventory = hostvars.raw_get(task_vars["inventory_hostname"])
    values = {}
    for name in names:
        set_by_play = name in task_vars and task_vars[name] != from_inventory.get(name)
        if name in of_master and not set_by_play:
            values[name] = of_master[name]
        elif name in task_vars:
            values[name] = template(task_vars[name])
    # A survey question that was left blank arrives as an empty string.
    return {name: value for name, value in values.items() if value not in (None, "")}
