"""Files on a host, by shell and Ansible's modules: none of our Python goes to a host, which may have only 2.7."""

from __future__ import annotations

import base64
import posixpath
import shlex
from typing import Any

from ...module_utils._errors import UpkeepError
from .shell import probe_secretly

READ = """\
if why=$(cat -- "$1" 2>&1 >/dev/null); then section content && base64 <"$1" || exit
else section refusal && printf %s "$why"; fi"""


class IsAFolder(UpkeepError):
    pass


class HostFiles:
    def __init__(self, action: Any, task_vars: dict[str, Any]) -> None:
        self._action = action
        self._task_vars = task_vars
        self.changed = False

    def read(self, path: str, errors: str = "strict") -> str | None:
        """None if there is no such file."""
        found = probe_secretly(self._action, READ, [path])  # master-config.yaml may hold passwords
        refusal = found.get("refusal", "").strip()
        if refusal.endswith("No such file or directory"):
            return None
        if refusal.endswith("Is a directory"):
            raise IsAFolder(f"{path} is a directory, not a file.")
        if "content" not in found:
            raise UpkeepError(f"Cannot read {path}: {refusal.rpartition(': ')[2]}")
        data = base64.b64decode(found["content"])
        try:
            return data.decode(errors=errors)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise UpkeepError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.") from None

    def require(self, path: str) -> str:
        text = self.read(path)
        if text is None:
            raise UpkeepError(f"{path} does not exist on this host.")
        return text

    def make_folder_for(self, path: str) -> None:
        if not self._action._task.check_mode:
            folder = posixpath.dirname(path)
            self._changing(self._module("file", path=folder, state="directory"), f"make {folder}")

    def write(self, path: str, text: str, **attributes: Any) -> bool:
        """Whether it changed. Atomic, by a temporary file whose name starts with a dot, so a kubelet ignores it."""
        arguments = {"dest": path, "content": text, "follow": True, **attributes}
        result = self._action.run_action("ansible.legacy.copy", arguments, self._task_vars, diff=False)
        return self._changing(result, f"write {path}")

    def copy(self, source: str, path: str) -> None:
        self._changing(self._module("copy", src=source, dest=path, remote_src=True, mode="0600"), f"write {path}")

    def remove(self, path: str) -> None:
        """Only for a path that was read as a file: the module would take a whole folder too."""
        self._changing(self._module("file", path=path, state="absent"), f"remove {path}")

    def command(self, *argv: str) -> str:
        result = self._action._low_level_execute_command(shlex.join(argv))
        if result["rc"]:
            output = (result["stderr"] or result["stdout"]).strip()[-500:]
            raise UpkeepError(f"`{shlex.join(argv)}` failed (exit {result['rc']}): {output}")
        return str(result["stdout"])

    def clock(self) -> int:
        return int(self.command("date", "+%s").split()[-1])

    def _module(self, name: str, **args: Any) -> dict[str, Any]:
        return dict(self._action._execute_module(f"ansible.legacy.{name}", args, task_vars=self._task_vars))

    def _changing(self, result: dict[str, Any], doing: str) -> bool:
        if result.get("failed"):
            raise UpkeepError(f"Cannot {doing}: {result.get('msg')} {result.get('module_stderr', '')[-500:]}".strip())
        changed = bool(result.get("changed"))
        self.changed |= changed
        return changed
