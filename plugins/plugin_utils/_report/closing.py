"""What the last task of a failed host says, so that each cause is printed once, and last."""

from __future__ import annotations

from collections.abc import Sequence

from ansible.errors import AnsibleAction
from ansible.module_utils.compat.version import LooseVersion
from ansible.release import __version__ as ansible_version

from ...module_utils._text import first_few
from .events import Event
from .results import HELD_BACK, NO_OWN_FAILURE

NEXT_STEP = "Mend the cause, and run the same command again. It goes on where this run stopped."


def rescued_with(events: Sequence[Event], host: str) -> set[str]:
    """The hosts that are in the same rescue. ansible_play_batch lacks those that another host's failure sent there."""
    rescues: list[set[str]] = [set()]
    for event in events:
        if event.kind == "failure":
            rescues[-1].add(event.host)
        elif event.kind == "written":
            rescues.append(set())
    return next(hosts for hosts in reversed(rescues) if host in hosts)


def closing_words(events: Sequence[Event], host: str, play: Sequence[str]) -> dict[str, str]:
    """The fields of the task's result. The hosts fail in the order of `play`."""
    causes: dict[str, str] = {}
    for event in events:
        if event.kind == "failure":
            causes.setdefault(event.host, event.cause or "")
    # Ansible takes a host out of its rescue when a task that runs once for all fails meanwhile.
    silent = {event.host: event.cause for event in events if event.kind == "held" and event.host not in causes}
    # A host that only stops because another failed speaks of that one's cause.
    latest = next((cause for cause in reversed(causes.values()) if cause != NO_OWN_FAILURE), NO_OWN_FAILURE)
    spoken = {name: latest if cause == NO_OWN_FAILURE else cause for name, cause in causes.items()}
    together = rescued_with(events, host)
    later = [spoken[name] for name in play[play.index(host) + 1 :] if name in together]
    if spoken[host] in later:
        return {"msg": HELD_BACK}
    lines = [] if later else [f"{name}: {cause}" for name, cause in silent.items()]
    words = {"msg": "\n".join([*lines, spoken[host]]), "next": NEXT_STEP}
    owners = [name for name, cause in causes.items() if cause == spoken[host]]
    return words if owners == [host] else {"failed_on": first_few(owners), **words}


def failed_result(words: dict[str, str]) -> dict[str, object]:
    """From 2.19, Ansible prints a failed result's message a second time, unless an exception brings its own."""
    result: dict[str, object] = {"changed": False, "failed": True, **words}
    if LooseVersion(ansible_version) >= "2.19":
        raise AnsibleAction("The run stops on this host.", result=result)
    return result
