"""A real controller manager is the judge of which templates stop it.

It reads hostPath's template and then NFS's, and exits on the first bad one. So one short run judges two files.
"""

import subprocess
from itertools import cycle

import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._components.recycler.builtin import render
from support import tools
from support.kubectl import wait_until
from support.recycler import HOSTPATH, NFS
from support.recycler.pod_files import ACCEPTED, ODD, REJECTED

GOOD = {**ACCEPTED, **{name: text for name, (text, _) in ODD.items()}}


@pytest.fixture(params=["legacy_api_server", "api_server"])
def start(request, tmp_path):
    """Starts one on two templates, and returns it with its log."""
    server, processes = request.getfixturevalue(request.param), []

    def start(first, second):
        # As a user without rights, it can change nothing on the shared server.
        kubeconfig = server.write_kubeconfig("recycler", {"token": server.tokens["user"]})
        flags = [f"--kubeconfig={kubeconfig}", "--controllers=persistentvolume-binder", "--leader-elect=false"]
        flags += ["--secure-port=0", f"--flex-volume-plugin-dir={tmp_path / 'plugins'}"]
        flags += ["--port=0"] if server.version == tools.LEGACY else []
        for flag, name, text in ((HOSTPATH, "first.yaml", first), (NFS, "second.yaml", second)):
            (tmp_path / name).write_bytes(text.encode(errors="surrogateescape"))
            flags.append(f"--{flag}={tmp_path / name}")
        with (tmp_path / "log").open("w") as log:
            processes.append(subprocess.Popen([server.bin / "kube-controller-manager", *flags], stdout=log, stderr=log))
        return processes[-1], lambda: (tmp_path / "log").read_text(errors="replace")

    yield start
    for process in processes:
        process.kill()
        process.wait()


def stopped_by(process, log):
    assert process.wait(120), log()
    return [name for name in ("first", "second") if f"{name}.yaml" in log()]


def test_the_method_judges_every_good_file(start):
    assert len(GOOD) <= len(REJECTED)
    assert stopped_by(*start("", "")) == ["first"]


@pytest.mark.parametrize(("good", "bad"), list(zip(cycle(GOOD), REJECTED)))
def test_the_controller_manager_agrees(start, good, bad):
    process, log = start(GOOD[good], REJECTED[bad][0])
    assert stopped_by(process, log) == ["second"], log()


def test_it_starts_on_the_built_in_pods(start):
    process, log = start(render(False), render(True))
    wait_until(lambda: process.poll() or "Starting persistent volume controller" in log(), "a verdict")
    assert process.poll() is None, log()
