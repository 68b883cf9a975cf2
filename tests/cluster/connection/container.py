"""Lets the tests reach a container with no collection from Galaxy."""

import subprocess

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.connection import ConnectionBase

DOCUMENTATION = """
name: container
short_description: Run tasks in a container with docker exec
description: For the collection's own tests.
extends_documentation_fragment: [connection_pipelining]
options:
  remote_addr:
    description: The container's name.
    vars:
      - name: inventory_hostname
      - name: ansible_host
"""


class Connection(ConnectionBase):
    transport = "container"
    has_pipelining = True

    def _connect(self):
        self._connected = True
        return self

    def _run(self, *command, **streams):
        name = self.get_option("remote_addr")
        streams.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(["docker", "exec", "-i", name, *command], stderr=subprocess.PIPE, **streams)
        if done.stderr.startswith((b"Error response from daemon", b"Error: No such container")):
            raise AnsibleConnectionFailure(done.stderr.decode())
        return done

    def _copy(self, *command, **streams):
        done = self._run(*command, **streams)
        if done.returncode:
            raise AnsibleError(f"Could not copy {command[-1]}: {done.stderr.decode()}")

    def exec_command(self, cmd, in_data=None, sudoable=True):
        done = self._run("/bin/sh", "-c", cmd, input=in_data or b"")
        return done.returncode, done.stdout, done.stderr

    def put_file(self, in_path, out_path):
        with open(in_path, "rb") as source:
            self._copy("/bin/sh", "-c", 'cat >"$0"', out_path, stdin=source)

    def fetch_file(self, in_path, out_path):
        with open(out_path, "wb") as target:
            self._copy("cat", in_path, stdin=subprocess.DEVNULL, stdout=target)

    def close(self):
        self._connected = False
