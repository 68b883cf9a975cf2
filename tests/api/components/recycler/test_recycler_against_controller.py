"""A real controller manager is the judge of which templates stop it."""

import subprocess

import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.builtin import render
from support import paths, tools
from support.control_plane import ControlPlane
from support.kubectl import wait_until
from support.recycler import ACCEPTED, NFS, REJECTED

CASES = {
    **{name: (text, False) for name, (text, _) in REJECTED.items()},
    **{name: (text, True) for name, text in ACCEPTED.items()},
    "built in": (render(False), True),
    "built in, OpenShift": (render(True), True),
}


@pytest.fixture(scope="module", params=[tools.LEGACY, paths.OLD])
def server(request, tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("server"), request.param) as running:
        yield running


@pytest.mark.parametrize(("text", "starts"), CASES.values(), ids=CASES)
def test_the_controller_manager_agrees(server, tmp_path, text, starts):
    template, log = tmp_path / "pod.yaml", tmp_path / "log"
    template.write_bytes(text.encode())
    flags = [f"--kubeconfig={server.kubeconfig}", f"--{NFS}={template}", "--controllers=persistentvolume-binder"]
    flags += ["--leader-elect=false", "--secure-port=0", f"--flex-volume-plugin-dir={tmp_path}"]
    flags += ["--port=0"] if server.version == tools.LEGACY else []
    with log.open("w") as output:
        process = subprocess.Popen([server.bin / "kube-controller-manager", *flags], stdout=output, stderr=output)
    try:
        wait_until(
            lambda: process.poll() or "Starting persistent volume controller" in log.read_text(errors="replace"),
            "a verdict",
        )
        assert (process.poll() is None) == starts, log.read_text(errors="replace")
        assert starts or str(template) in log.read_text(errors="replace")
    finally:
        process.kill()
        process.wait()
