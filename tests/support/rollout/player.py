"""One real `ansible-playbook` that runs task after task as a test hands them over.

Starting Ansible costs ten times as much processor time as a task. Each task still runs in a fork of its own.
"""

import contextlib
import json
import os
import select
import signal
import socket
import subprocess
from pathlib import Path

from ..playbook import ansible_environment

STEPS = 400
DEADLINE = 300
# These reach the task through a variable, as they should in a playbook: Ansible quotes a failed task's source.
_CONFIDENTIAL = ("definition", "parameters", "values", "kubeconfig", "api_key", "password", "proxy_headers", "checks")
_SETTINGS = """
[defaults]
callback_plugins = {callbacks}
async_dir = {folder}/async
forks = 64
internal_poll_interval = 0.02
nocolor = true
[connection]
pipelining = true
"""


class Result(dict):
    """What a task returned. `output` is what Ansible printed meanwhile, at -vvv."""

    output = ""

    @property
    def warnings(self):
        return "\n".join(map(str, self.get("warnings", ())))

    def rows(self, name="agent"):
        (daemonset,) = (entry for entry in self["daemonsets"] if entry["name"] == name)
        return {row["node"]: row for row in daemonset["nodes"]}

    def outcomes(self, name="agent"):
        return {node: row["outcome"] for node, row in self.rows(name).items()}


class Player:
    def __init__(self, folder, hosts=("localhost",), environment=None, bin_dir=None):
        self.folder = folder
        self.steps = 0
        self.busy = True
        self._log = folder / "output"
        self._write_playbook(hosts)
        self._channel, theirs = socket.socketpair()
        own = {"ANSIBLE_CONFIG": folder / "ansible.cfg", "KUBECONFIG": os.devnull, "LOCKSTEP_FD": theirs.fileno()}
        with theirs, self._log.open("w") as log:
            self.process = subprocess.Popen(
                ["env", "--default-signal=INT", "ansible-playbook", "-vvv", "-i", "hosts.yml", "play.yml"],
                cwd=folder,
                env=ansible_environment(bin_dir, **own | (environment or {})),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._printed = 0
        self.results()

    def start(self, module, options, **keywords):
        """Begin a task. `keywords` are Ansible's, such as check_mode."""
        values = self.folder / f"values-{self.steps}.json"
        values.write_text(json.dumps(options, default=str))
        hidden = {
            name: f"{{{{ (lookup('file', '{values}') | from_json)['{name}'] }}}}"
            for name in _CONFIDENTIAL
            if name in options
        }
        task = {module: options | hidden, "ignore_errors": True, **keywords}
        (self.folder / f"step-{self.steps}.yml").write_text(json.dumps([task], indent=1, default=str))
        self.steps += 1
        self._printed = self._log.stat().st_size
        self.busy = True
        self._channel.sendall(b".")

    @property
    def output(self):
        """What the current task has printed so far."""
        with self._log.open(errors="replace") as log:
            log.seek(self._printed)
            return log.read()

    @property
    def finished(self):
        return bool(select.select([self._channel], [], [], 0)[0])

    def results(self):
        """Wait for the task, and return its Result for each host."""
        self._channel.settimeout(DEADLINE)
        line = b""
        with contextlib.suppress(TimeoutError), self._channel.makefile("rb") as channel:
            line = channel.readline()
        assert line, f"The task did not end:\n{self.output[-4000:]}"
        self.busy = False
        results = {host: Result(result) for host, result in json.loads(line).items()}
        for result in results.values():
            result.output = self.output
        return results

    def interrupt(self):
        """Press Ctrl-C."""
        os.killpg(self.process.pid, signal.SIGINT)
        self.process.wait(DEADLINE)

    def kill(self):
        """End it and its workers, which have sessions of their own, with no chance to clean up."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGSTOP)
            for pid in _family(self.process.pid):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self.process.wait()
        self._channel.close()

    def _write_playbook(self, hosts):
        local = {"ansible_connection": "local", "ansible_python_interpreter": "{{ ansible_playbook_python }}"}
        steps = [{"name": "Next step", "include_tasks": f"step-{step}.yml"} for step in range(STEPS)]
        files = {
            "ansible.cfg": _SETTINGS.format(folder=self.folder, callbacks=Path(__file__).with_name("callback_plugins")),
            "hosts.yml": json.dumps({"all": {"hosts": dict.fromkeys(hosts), "vars": local}}),
            "play.yml": json.dumps([{"hosts": "all", "gather_facts": False, "tasks": steps}], indent=1),
        }
        for name, text in files.items():
            (self.folder / name).write_text(text)


def _family(pid):
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(")")[2].split()[1])
    family = [pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    return family
