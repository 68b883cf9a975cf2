"""Another host, as far as Ansible can tell: commands run on this machine, in a folder of their own."""

import os

from ansible.plugins.connection import local

DOCUMENTATION = local.DOCUMENTATION.replace("name: local", "name: elsewhere")


class Connection(local.Connection):
    transport = "elsewhere"

    def exec_command(self, cmd, in_data=None, sudoable=True):
        self.cwd = os.environ["UPKEEP_TEST_HOST_FOLDER"]
        return super().exec_command(cmd, in_data, sudoable)
