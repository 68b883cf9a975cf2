"""Lets the tests reach an emulated host."""

import shutil
import subprocess

from ansible.plugins.connection import ConnectionBase

DOCUMENTATION = """
name: emulated
short_description: Run tasks in an emulated host's namespaces
description: For the collection's own tests.
extends_documentation_fragment: [connection_pipelining]
options:
  pid:
    description: The process that holds the namespaces.
    required: true
    vars:
      - name: ansible_emulated_pid
"""


class Connection(ConnectionBase):
    transport = "emulated"
    has_pipelining = True

    def _connect(self):
        self._connected = True
        return self

    def exec_command(self, cmd, in_data=None, sudoable=True):
        pid = self.get_option("pid")
        enter = ["nsenter", f"--target={pid}", "--mount", "--uts", f"--pid=/proc/{pid}/ns/pid_for_children"]
        environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root"}  # as under sudo
        done = subprocess.run([*enter, "sh", "-c", cmd], input=in_data or b"", capture_output=True, env=environment)
        return done.returncode, done.stdout, done.stderr

    def put_file(self, in_path, out_path):
        shutil.copyfile(in_path, f"/proc/{self.get_option('pid')}/root{out_path}")

    def fetch_file(self, in_path, out_path):
        shutil.copyfile(f"/proc/{self.get_option('pid')}/root{in_path}", out_path)

    def close(self):
        self._connected = False
