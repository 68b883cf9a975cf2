"""HostFiles within a real task."""

import sys

import pytest

from support import environments
from support.playbook import run_tasks

COPY = """
from ansible_collections.upkeep.cluster.plugins.plugin_utils._actions.base import ControllerAction
from ansible_collections.upkeep.cluster.plugins.plugin_utils._host.files import HostFiles

class ActionModule(ControllerAction):
    argument_spec = {"path": {}}

    def execute(self, params, task_vars):
        files = HostFiles(self, task_vars)
        return {"changed": files.write(params["path"] + ".copy", files.read(params["path"], "surrogateescape"))}
"""


@pytest.mark.parametrize("core", ["oldest", "newest"])
def test_any_bytes_that_were_read_can_be_put_back(core, tmp_path):
    (tmp_path / "read_and_write.py").write_text(COPY)
    data = "é {{ 1 }}\r\n".encode("utf-16") + bytes(range(256))
    (tmp_path / "file").write_bytes(data)
    run_tasks(
        [{"read_and_write": {"path": tmp_path / "file"}}],
        variables={"ansible_python_interpreter": sys.executable},
        bin_dir=environments.bin_dir(core),
        env={"ANSIBLE_ACTION_PLUGINS": tmp_path},
    ).succeeded()
    assert (tmp_path / "file.copy").read_bytes() == data
