"""Runs shell on a host in one round trip. It sends no Python, as OpenShift 3.11 hosts have only 2.7."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ansible.errors import AnsibleConnectionFailure

from ...module_utils._errors import UpkeepError

ROLES = Path(__file__).parents[3] / "roles"
LOCK = "/run/upkeep-upgrade.lock"
# sudo's secure_path leaves out /usr/local/bin, where people put Kubernetes binaries.
PRELUDE = f"""\
export LC_ALL=C PATH="$PATH:/usr/local/bin:/usr/sbin:/sbin"
lock={LOCK}
section() {{ printf '\\n@@upkeep %s\\n' "$*"; }}
"""
# A kubeadm or dpkg that is cut off does harm. So the command outlives a lost connection, and the next one waits for it.
EXCLUSIVELY = """\
trap '' HUP
log=$(mktemp) || exit
flock -o "$lock" "$@" >"$log" 2>&1 </dev/null
status=$?
touch "$lock"
cat "$log"
rm -f "$log"
exit $status
"""


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str

    def tail(self, lines: int = 15) -> str:
        return "\n".join(f"{self.stdout}\n{self.stderr}".strip().splitlines()[-lines:])


class Command(NamedTuple):
    argv: list[str]  # the command, or the script's arguments
    script: str | None = None  # as ROLE/FILE
    changes: bool = True
    title: str = ""  # for the operator, where the command does not explain itself
    shown: str = ""  # in place of arguments that would tell the operator nothing

    def __str__(self) -> str:
        return self.shown or shlex.join([Path(self.script).name, *self.argv] if self.script else self.argv)


def role_script(name: str) -> str:
    """The text of ROLE/FILE, from that role's `files` folder. A line `. ROLE/FILE` gives way to that text."""
    role, _, file = name.partition("/")
    text = (ROLES / role / "files" / file).read_text(encoding="utf-8")
    return re.sub(r"(?m)^\. (\w+/\S+\.sh)$", lambda line: role_script(line[1]), text)


def shell_command(script: str, arguments: Sequence[object] = ()) -> list[str]:
    return ["/bin/sh", "-c", PRELUDE + script, "sh", *map(str, arguments)]


def run(action: Any, argv: Sequence[str]) -> Outcome:
    """Run a command with the task's connection, `become` and `environment`."""
    result = action._low_level_execute_command(f"{action._compute_environment_string()} {shlex.join(argv)}".lstrip())
    return Outcome(result["rc"], result["stdout"].replace("\r\n", "\n"), result["stderr"])


def run_to_its_end(action: Any, command: Command, host: str, kubelet: str = "") -> str:
    """Run a command that must not be cut off, and return its output. It also finds the programs beside `kubelet`."""
    argv = shell_command(role_script(command.script), command.argv) if command.script else command.argv
    variables = f'export KUBELET={shlex.quote(kubelet)}\nPATH="$PATH:${{KUBELET%/*}}"\n' if kubelet else ""
    outcome = run(action, shell_command(variables + EXCLUSIVELY, argv))
    if outcome.status:
        message = f"`{command}` failed on {host} (exit {outcome.status}).\n{outcome.tail()}"
        raise UpkeepError(message, changed=command.changes, stdout=outcome.stdout)
    return outcome.stdout


def probe_secretly(action: Any, script: str, arguments: Sequence[object] = ()) -> dict[str, str]:
    """At -vvv the ssh connection prints what a command returns, unless no_log is set."""
    context = action._connection._play_context
    before, context.no_log = context.no_log, True
    try:
        return probe(action, script, arguments)
    except AnsibleConnectionFailure:
        # no_log has hidden SSH's reason too, so ask again for something that is no secret.
        context.no_log = before
        probe(action, "")
        raise
    finally:
        context.no_log = before


def probe(action: Any, script: str, arguments: Sequence[object] = ()) -> dict[str, str]:
    """Run a read-only script, and return what it printed under each `section NAME`."""
    outcome = run(action, shell_command(f"exec 2>/dev/null\n{script}\nsection end", arguments))
    found = sections(outcome.stdout)
    if found.pop("end", None) is None:
        raise UpkeepError(f"The host could not be examined (exit {outcome.status}): {outcome.stderr.strip()}")
    return found


def sections(output: str) -> dict[str, str]:
    parts = re.split(r"\n@@upkeep (.*)\n", f"\n{output}\n")
    return dict(zip(parts[1::2], parts[2::2], strict=True))
