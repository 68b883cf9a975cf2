"""Runs shell on a host in one round trip. It sends no Python, as OpenShift 3.11 hosts have only 2.7."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils._errors import UpkeepError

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


def role_script(action: Any, name: str) -> str:
    """The text of a file in the `files` folder of the task's role."""
    return Path(action._find_needle("files", name)).read_text(encoding="utf-8")


def shell_command(script: str, arguments: Sequence[object] = ()) -> list[str]:
    return ["/bin/sh", "-c", PRELUDE + script, "sh", *map(str, arguments)]


def run(action: Any, argv: Sequence[str]) -> Outcome:
    """Run a command with the task's connection, `become` and `environment`."""
    result = action._low_level_execute_command(f"{action._compute_environment_string()} {shlex.join(argv)}".lstrip())
    return Outcome(result["rc"], result["stdout"].replace("\r\n", "\n"), result["stderr"])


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
