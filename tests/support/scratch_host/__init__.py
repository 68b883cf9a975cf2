"""A host with the real apt, dpkg, dnf and tar, on which the roles' scripts can change anything. It needs root."""

import subprocess
from pathlib import Path

ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
# There is no systemd.
SYSTEMCTL = '#!/bin/sh\necho "$*" >>/run/systemctl.log\n'


class ScratchHost:
    """It also serves as the action that `_host/shell.py` runs commands through."""

    def __init__(self, folder, *shared):
        namespaces = ["unshare", "--mount", "--net", "--pid", "--kill-child"]
        command = [*namespaces, Path(__file__).with_name("boot"), folder, *shared]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ENVIRONMENT)
        assert self._process.stdout.readline() == b"booted\n"
        self.write("/usr/bin/systemctl", SYSTEMCTL, mode="755")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()

    def __call__(self, script, stdin=""):
        done = self._enter(["sh", "-ec", script], stdin)
        assert done.returncode == 0, f"{script}: {done.stdout}{done.stderr}"
        return done.stdout

    def write(self, path, text, mode="644"):
        self(f"mkdir -p '{Path(path).parent}'; rm -f '{path}'; cat >'{path}'; chmod {mode} '{path}'", text)

    def _enter(self, command, stdin=""):
        pid = self._process.pid
        enter = ["nsenter", f"--target={pid}", "--mount", "--net", f"--pid=/proc/{pid}/ns/pid_for_children"]
        done = subprocess.run([*enter, *command], input=stdin.encode(), capture_output=True, env=ENVIRONMENT)
        return subprocess.CompletedProcess(command, done.returncode, done.stdout.decode(), done.stderr.decode())

    def _compute_environment_string(self):
        return ""

    def _low_level_execute_command(self, command):
        done = self._enter(["sh", "-c", command])
        return {"rc": done.returncode, "stdout": done.stdout, "stderr": done.stderr}
