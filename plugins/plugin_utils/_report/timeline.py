"""From a run's events to each host's phases and each failure."""

from __future__ import annotations

from collections.abc import Collection

from .events import DONE, Event
from .model import Failure, Host, Phase, PodFailure

LOST = "The host became unreachable, or failed in a task that does not report. Ansible's output names the task."
CUT_SHORT = "The run ended during this phase: the host became unreachable, or Ansible was interrupted."


class Timeline:
    """Replays events. A phase lasts until the host's next phase or its failure."""

    def __init__(self, started: float, events: list[Event]) -> None:
        self._started = started
        self._hosts: dict[str, Host] = {}
        self._open: dict[str, Phase] = {}
        self._failures: dict[str, Failure] = {}
        for event in events:
            if event.kind == "phase":
                self._enter(event)
            elif event.kind == "failure":
                self._fail(event)
        for event in events:
            if event.kind == "held" and event.host not in self._failures:  # its rescue never ran
                self._fail(event)

    @property
    def hosts(self) -> list[Host]:
        return list(self._hosts.values())

    @property
    def failures(self) -> list[Failure]:
        return list(self._failures.values())

    @property
    def busy_hosts(self) -> list[str]:
        return list(self._open)

    def lose(self, hosts: Collection[str], now: float, cause: str) -> None:
        """Fail hosts that dropped out without a word. When is unknown, so their last phase ends with its peers'."""
        ends = self._usual_lengths()
        for name in hosts:
            phase = self._open.get(name)
            end = now
            if phase and phase["name"] in ends:
                end = min(now, self._started + phase["start"] + ends[phase["name"]])
            self._fail(Event("failure", end, name, cause=cause))

    def close(self, now: float, outcome: str) -> None:
        for name in self.busy_hosts:
            self._end_phase(name, now)
            self._hosts[name]["outcome"] = outcome

    def _usual_lengths(self) -> dict[str, float]:
        longest: dict[str, float] = {}
        for host in self._hosts.values():
            for phase in host["phases"]:
                if phase is not self._open.get(host["name"]):
                    longest[phase["name"]] = max(longest.get(phase["name"], 0), phase["seconds"])
        return longest

    def _host(self, name: str) -> Host:
        return self._hosts.setdefault(name, {"name": name, "outcome": "done", "phases": []})

    def _enter(self, event: Event) -> None:
        if event.host in self._open and self._open[event.host]["name"] == event.phase:
            return
        self._end_phase(event.host, event.time)
        if event.phase and event.phase != DONE:
            phase: Phase = {"name": event.phase, "start": round(event.time - self._started, 1), "seconds": 0.0}
            self._host(event.host)["phases"].append(phase)
            self._open[event.host] = phase

    def _end_phase(self, host: str, time: float) -> str | None:
        phase = self._open.pop(host, None)
        if phase is None:
            return None
        phase["seconds"] = max(0.0, round(time - self._started - phase["start"], 1))
        return phase["name"]

    def _fail(self, event: Event) -> None:
        phase = self._end_phase(event.host, event.time)
        self._host(event.host)["outcome"] = "failed"
        # Each enclosing rescue reports the failure again; the first has the real task.
        failure: Failure = {
            "host": event.host,
            "phase": phase,
            "task": event.task,
            "cause": event.cause or "",
            "pods": _pods(event),
            "rolled_back": event.rolled_back,
        }
        self._failures.setdefault(event.host, failure)


def _pods(event: Event) -> list[PodFailure]:
    return [
        {
            "daemonset": f"{rollout['namespace']}/{rollout['name']}",
            "node": row["node"],
            "reason": row.get("reason", ""),
            "log": row.get("log", ""),
        }
        for rollout in event.rollouts
        for row in rollout["nodes"]
        if row["outcome"] == "failed"
    ]
