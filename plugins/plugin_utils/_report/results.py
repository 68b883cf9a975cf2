"""What the report keeps of a task's result. Nothing else of it is stored, so no argument or diff can leak."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

MAX_CAUSE_CHARACTERS = 8000
MAX_ITEMS = 5
HIDDEN = "The task's output is hidden by no_log."
HELD_BACK = "The cause follows below."
NO_OWN_FAILURE = "Stopped because a task that runs once for all hosts failed, or could not reach its host."

Result = Mapping[str, Any]


def rescued_result(task_vars: Mapping[str, Any]) -> Result | None:
    """The result that led to a rescue. It is not passed as an argument, which Ansible would template."""
    if (task_vars.get("ansible_failed_task") or {}).get("no_log"):
        return {"_ansible_no_log": True}
    return task_vars.get("ansible_failed_result")


def cause_of(result: Result | None) -> str:
    """Why a task failed, in the task's own words."""
    if not result:
        return NO_OWN_FAILURE
    if result.get("_ansible_no_log") or "censored" in result:
        return HIDDEN
    failed_items = [item for item in _items(result) if item.get("failed")]
    if failed_items:
        return _shorten("\n".join(cause_of(item) for item in failed_items[:MAX_ITEMS]))
    output = result.get("stderr") or result.get("module_stderr") or result.get("stdout")
    message, printed = (_text(part or "").strip().splitlines() for part in (result.get("msg"), output))
    quoted = set(printed)  # a message may quote the end of the output
    return (
        _shorten("\n".join([*(line for line in message if line not in quoted), *printed]))
        or "The task failed without a message."
    )


def rollouts_of(result: Result | None) -> list[dict[str, Any]]:
    """The DaemonSets in a result of k8s_daemonset_rollout, looped or not."""
    if not result or result.get("_ansible_no_log"):
        return []
    found = [_rollout(entry) for entry in result.get("daemonsets") or [] if _is_rollout(entry)]
    return found + [entry for item in _items(result) for entry in rollouts_of(item)]


def was_rolled_back(result: Result | None) -> bool:
    """Of a loop, every item that failed."""
    failed = [item for item in _items(result or {}) if item.get("failed")] or [result or {}]
    return all(each.get("rolled_back") is True for each in failed)


def _is_rollout(entry: object) -> bool:
    return isinstance(entry, Mapping) and "reasons" in entry


def _rollout(entry: Result) -> dict[str, Any]:
    return {
        "namespace": entry["namespace"],
        "name": entry["name"],
        "reasons": list(entry["reasons"]),
        "nodes": [
            {key: _text(row[key]) for key in ("node", "outcome", "reason", "log") if row.get(key)}
            for row in entry.get("nodes") or []
        ],
    }


def _items(result: Result) -> list[Result]:
    # Package modules return `results` too, as a list of strings.
    return [item for item in result.get("results") or [] if isinstance(item, Mapping)]


def _text(value: object) -> str:
    return "\n".join(map(str, value)) if isinstance(value, list) else str(value)


def _shorten(text: str) -> str:
    """Keep both ends: a message leads with its cause, and a command's output ends with it."""
    if len(text) <= MAX_CAUSE_CHARACTERS:
        return text
    gap = "\n[...]\n"
    half = (MAX_CAUSE_CHARACTERS - len(gap)) // 2
    return text[:half] + gap + text[-half:]
