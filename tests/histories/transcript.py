"""How a history went, in words: what was broken, a test that replays it, and what happened in the cluster."""

import textwrap
from typing import NamedTuple

from . import observations as o
from .steps import History


class Outcome(NamedTuple):
    history: History
    violations: list
    runs: list
    timeline: o.Timeline

    def report(self, name):
        lines = [f"The history '{name}' broke a promise:", *(f"  {each}" for each in self.violations)]
        test = f'For HISTORIES in test_plain_histories.py:\n"{name}": {self.history},'
        return "\n".join([*lines, "", test, "", *self._events()])

    def _events(self):
        """From the run before the last."""
        runs = self.runs[-2:]
        events = [(run.began, f"BEGINS {run.step}") for run in runs]
        events += [(run.ended, f"ENDS {run.ending}: {_result(run.result)}") for run in runs]
        events += [(time, "PAUSE begins or ends") for run in runs for pause in run.pauses for time in pause]
        for change in self.timeline.changes:
            now = _value(change.value)
            if change.version > runs[0].first and now != _value(self.timeline.before(change)):
                by = " (by someone else)" if change.version in self.timeline.outside else ""
                events.append((change.heard, f"  {change.kind} {change.name}: {now}{by}"))
        return [f"{time - runs[0].began:6.2f} {text}" for time, text in sorted(events)]


def _result(result):
    rows = {
        each["name"]: {row["node"]: row["outcome"] for row in each["nodes"]} for each in result.get("daemonsets", ())
    }
    said = {key: result[key] for key in ("changed", "rolled_back", "kept", "warnings") if result.get(key)}
    return f"{said} {rows}\n{textwrap.indent(result.get('msg', ''), ' ' * 9)}".rstrip()


def _value(value):
    match value:
        case None:
            return "gone"
        case bool():
            return "Ready" if value else "not Ready"
        case o.Pod():
            state = "terminating" if value.terminating else "ready" if value.ready else "not ready"
            read = f", read {value.container.read}" if value.container else ""
            return f"on {value.node}, {state}, {_template(value.template)}{read}"
        case o.DaemonSet():
            return f"{_template(value.template)}, {value.strategy}{', held' if value.held else ''}"
        case o.Config():
            return str(value.data or "stored")
    return f"names {value}"


def _template(template):
    annotations = (f"{key.rpartition('/')[2]}={value}" for key, value in sorted(template.edits | template.marks))
    return " ".join([template.image, *template.configs, *annotations])
