"""The commands that open each job's page, run as pasted and judged by the cluster."""

import re
import shutil
import subprocess
from collections import Counter

import pytest

from support import paths, tools
from support.control_plane import ControlPlane
from support.kube.servers import Proxy, serving
from support.kubectl import wait_until
from support.patch.hosts import PatchedCluster
from support.playbook import ansible_environment
from support.rollout.api import Api
from support.rollout.fleet import FLEET, simulated_fleet
from support.upgrade.ready_pods import serves
from support.upgrade.simulated import CONNECTION, SimulatedCluster

OLD, NEW, ALL = "busybox:1.36", "busybox:1.37", len(FLEET)


def commands(page, heading=""):
    """Those of the first block under the page's title, or under this heading. At most a few lines come before it."""
    text = (paths.ROOT / "docs" / page).read_text()
    block = re.search(rf"^#+ {heading}.*\n(?:[^#`\n].*\n|\n){{1,5}}```sh\n((?s:.*?))```", text, re.MULTILINE)
    assert heading or block.start() == 0
    return block[1].replace("\\\n", "").splitlines()


def paste(command, folder, **variables):
    done = subprocess.run(
        ["sh", "-ec", command],
        cwd=folder,
        env=ansible_environment(ANSIBLE_CONNECTION_PLUGINS=CONNECTION, **variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Clone:
    """A folder with the examples, and a kubeconfig for simulated nodes."""

    def __init__(self, plane, api, folder):
        self.api, self.folder = api, folder
        shutil.copytree(paths.ROOT / "examples", folder / "examples")
        self._variables = {f"HELM_{name}_HOME": folder / "helm" for name in ("CACHE", "CONFIG", "DATA")}
        path = f"{tools.bin_dir('helm')}:{ansible_environment()['PATH']}"
        self._variables |= {"KUBECONFIG": plane.kubeconfig, "PATH": path}

    def paste(self, *lines):
        return paste("\n".join(lines), self.folder, **self._variables)

    def pods(self, app):
        """The image of each ready pod, by its UID."""
        pods = filter(serves, self.api.list("Pod", labels=f"app={app}"))
        return {pod["metadata"]["uid"]: pod["spec"]["containers"][0]["image"] for pod in pods}

    def images(self, app):
        return Counter(self.pods(app).values())


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    with simulated_fleet(tmp_path_factory.mktemp("manual-fleet"), paths.OLD) as running:
        yield running


@pytest.fixture
def clone(fleet, tmp_path):
    return Clone(*fleet, tmp_path)


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    """A server of their own for the tests with hosts, which replace every Node."""
    with ControlPlane(tmp_path_factory.mktemp("manual-hosts")) as running:
        yield running


def test_roll_out_run_a_canary_and_get_back(clone):
    (roll_out,) = commands("rollouts.md")
    clone.paste(roll_out)
    assert clone.images("agent") == {OLD: ALL}

    install, pause, promote = commands("canaries.md")
    assert install.startswith(roll_out)
    clone.paste(pause)
    assert clone.images("agent") == {OLD: ALL - 1, NEW: 1}
    clone.paste(promote)
    assert clone.images("agent") == {NEW: ALL}

    clone.paste(*commands("recovering.md"))
    assert clone.images("agent") == {OLD: ALL}


def test_come_from_helm(clone):
    install, take_over = commands("migrating.md", "From Helm")
    clone.paste(install)
    wait_until(lambda: clone.images("example-chart") == {OLD: ALL}, "Helm's pods")
    before = clone.pods("example-chart")
    clone.paste(take_over)
    annotations = clone.api.get("DaemonSet", "example-chart", "default")["metadata"]["annotations"]
    assert (clone.pods("example-chart"), annotations["upkeep.cluster/release"]) == (before, "default/example-chart")

    clone.paste(*commands("rollouts.md", "Charts"))
    assert clone.images("example-chart") == {NEW: ALL}


def test_run_an_awx_job_and_audit_it(clone):
    clone.paste(*commands("awx.md"))
    before = clone.pods("node-agent")
    assert Counter(before.values()) == {NEW: ALL}

    shutil.rmtree(clone.folder / "upkeep-reports")
    clone.paste(*commands("auditing.md"))
    assert "node-agent" in (clone.folder / "upkeep-reports/latest.html").read_text()
    assert clone.pods("node-agent") == before


def test_keep_components_up_to_date(fleet, clone):
    fleet[0].kubectl("delete", "daemonset/node-agent", "--ignore-not-found")
    wait_until(lambda: not clone.pods("node-agent"), "the pods of an earlier test to go")
    clone.paste(*commands("components.md"))
    assert clone.images("node-agent") == {NEW: ALL}


def test_come_with_an_inventory_and_upgrade(plane, tmp_path):
    cluster = SimulatedCluster(plane, tmp_path)
    cluster.build_remembering(workers=1, masters=1, version=paths.OLD)
    before = cluster.kubectl.get("nodes")["items"]
    theirs = cluster.inventory.read_text()

    cluster.inventory.write_text(theirs.replace("masters", "kube_control_plane").replace("nodes", "kube_node"))
    with serving(Proxy, target=plane.port, login="") as proxy:  # the network in which the master has a name
        plan = paste(*commands("migrating.md"), tmp_path, K8S_AUTH_PROXY=proxy.address)
    assert f"worker1: drain; node {paths.OLD} -> {paths.NEW}" in plan
    cluster.inventory.write_text(theirs)
    check, upgrade = commands("upgrading.md")
    paste(check, tmp_path)
    assert cluster.kubectl.get("nodes")["items"] == before

    paste(upgrade, tmp_path)
    assert (cluster.old_nodes(), cluster.marks_and_cordons()) == ([], ([], []))
    assert cluster.changes("control-plane") == [f"master1 control-plane {paths.NEW}"]


def test_patch_the_nodes(plane, tmp_path):
    cluster = PatchedCluster(plane, tmp_path, Api(plane.kubeconfig))
    try:
        _, worker = cluster.start(1)
        worker.offer_update()
        check, patch = commands("patching.md")
        paste(check, tmp_path)
        assert worker.log == []

        paste(patch, tmp_path)
        assert (worker.log, worker.apt.installed()) == (["install", "reboot"], {"kubelet": "1", "tool": "2"})
        assert cluster.marks_and_cordons() == ([], [])
    finally:
        cluster.close()
