"""What the play knows of the other masters."""

from __future__ import annotations

from ....module_utils._kube.objects import Json, dig

ACTIVATION = "__recycler_activation"  # registered by the role's activate.yml


def others(task_vars: Json) -> list[str]:
    """With those that --limit leaves out."""
    masters = task_vars["groups"].get("masters", task_vars["ansible_play_hosts_all"])
    return [str(name) for name in masters if name != task_vars["inventory_hostname"]]


def an_earlier_one_failed(task_vars: Json) -> bool:
    """any_errors_fatal does not stop the next master where the role's caller has a rescue."""
    hosts = list(task_vars["ansible_play_hosts_all"])
    earlier = hosts[: hosts.index(task_vars["inventory_hostname"])]
    return any(task_vars["hostvars"][name].get(ACTIVATION, {}).get("failed") for name in earlier)


def without_file(stat_results: list[Json]) -> list[str]:
    """One that could not be reached counts too."""
    return [result["item"] for result in stat_results if not dig(result, "stat", "exists")]
