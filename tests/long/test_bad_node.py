"""Each node in turn gets a kubelet that cannot start. The tests follow one upgrade, so they run in order."""

import json
import os

import pytest

from support.paths import NEW, OLD
from support.playbook import run_playbook
from support.upgrade import kind, packages
from support.upgrade.kind import MASTER, WORKER, WORKER2

INVENTORY = os.environ.get("UPKEEP_TEST_INVENTORY")
PATCH = "/kind/patches/kubeletconfiguration.yaml"
TOO_MUCH_RESERVED = f"echo 'systemReserved: {{memory: 9000Gi}}' >{PATCH}"
CONFIGURATION = (
    "cd /var/lib/kubelet; sha256sum config.yaml kubeadm-flags.env; find /etc/systemd/system -path '*kubelet*'"
)
PROGRAMS = "cd /usr/bin; sha256sum kubelet kubectl"
PACKAGES = "dpkg-query -W -f '${Status} ${Version}\\n' kubelet kubectl"
KUBEADM = "sha256sum /usr/bin/kubeadm; dpkg-query -W -f '${Status} ${Version}\\n' kubeadm"


@pytest.fixture(scope="module", autouse=True)
def cluster(request):
    request.getfixturevalue("kind")
    kind.stage_new_version()
    packages.put_nodes_under_apt()


def arguments(limit, **variables):
    defaults = {"upkeep_kubernetes_version": NEW, "upkeep_kubeadm_args": f"{kind.KUBEADM_ARGS} --force"}
    return ["-i", INVENTORY, f"--limit={limit}", "-e", json.dumps({**defaults, "upkeep_wait_timeout": 20, **variables})]


def upgrade(limit, **variables):
    return run_playbook("upkeep.cluster.upgrade", *arguments(limit, **variables), timeout=900)


def failure(run):
    assert run.returncode, run.output
    print(run.last["msg"])
    return run.last["msg"]


def from_binaries():
    return {"upkeep_kubernetes_binaries": os.environ["UPKEEP_TEST_NEW_BIN"]}


def state(node):
    return kind.on(node, "; ".join([CONFIGURATION, PROGRAMS, PACKAGES, *[KUBEADM] * (node != MASTER)]))


def assert_is_back(node, before):
    assert state(node) == before
    assert kind.running_kubernetes(node)["kubelet"] == kind.kubelet_versions()[node] == f"v{OLD}"
    kind.kubectl()("wait", "--for=condition=Ready", "--timeout=0", f"node/{node}")
    assert kind.cordoned() == set()


def pre_hook(folder, script):
    (folder / "hook.yml").write_text(json.dumps([{"raw": script}]))
    return {"openshift_node_upgrade_pre_hook": str(folder / "hook.yml")}


def test_a_flag_that_kubeadm_does_not_take_is_refused_before_any_change():
    before = kind.on(MASTER, KUBEADM)

    said = failure(upgrade(MASTER, upkeep_kubeadm_args=f"{kind.KUBEADM_ARGS} --froce"))

    assert "`--froce`, which neither" in said
    assert (kind.on(MASTER, KUBEADM), kind.marked()) == (before, set())


def test_a_master_gets_the_configuration_from_before_its_control_plane_step():
    before = state(MASTER)
    kind.on(MASTER, TOO_MUCH_RESERVED)

    said = failure(upgrade(MASTER, upkeep_wait_timeout=45))

    assert "invalid Node Allocatable configuration" in said
    assert f"was undone: it is Ready on {OLD}" in said
    assert_is_back(MASTER, before)
    assert kind.running_kubernetes(MASTER)["kube-apiserver"] == f"v{NEW}"


def test_the_mended_master_gets_the_new_configuration_after_all():
    kind.on(MASTER, f"echo 'maxPods: 99' >{PATCH}")

    upgrade(MASTER, upkeep_wait_timeout=120).succeeded()

    status = kind.nodes()[MASTER]["status"]
    assert (status["nodeInfo"]["kubeletVersion"], status["capacity"]["pods"]) == (f"v{NEW}", "99")


def test_a_worker_gets_its_packages_back_and_loses_what_its_hook_wrote(tmp_path):
    before = state(WORKER)
    removed_flag = "sed -i 's/ARGS=\"/&--register-schedulable=true /' /var/lib/kubelet/kubeadm-flags.env"

    said = failure(upgrade(WORKER, **pre_hook(tmp_path, removed_flag)))

    assert said.count("unknown flag: --register-schedulable") == 1
    assert_is_back(WORKER, before)
    assert "--register-schedulable" in kind.on(WORKER, "cat /var/lib/upkeep/replaced-*/var/lib/kubelet/kubeadm-*")


def test_a_node_stays_cordoned_if_the_way_back_fails_too(tmp_path):
    before = state(WORKER)
    try:
        said = failure(upgrade(WORKER, **pre_hook(tmp_path, "mv /etc/kubernetes/pki/ca.crt /var/tmp")))
    finally:
        kind.on(WORKER, "mv /var/tmp/ca.crt /etc/kubernetes/pki; systemctl restart kubelet")

    assert "The way back failed too" in said
    assert "was undone" not in said
    assert (kind.cordoned(), state(WORKER)) == ({WORKER}, before)
    kind.kubectl()("wait", "--for=condition=Ready", "--timeout=120s", f"node/{WORKER}")
    upgrade(WORKER, upkeep_wait_timeout=120).succeeded()


def test_binaries_go_back_to_before_the_run_that_was_killed(tmp_path):
    before = state(WORKER2)
    kind.on(WORKER2, TOO_MUCH_RESERVED)

    def kubelet_has_failed():
        return "invalid Node Allocatable" in kind.on(WORKER2, "journalctl -u kubelet -n 200")

    kind.kill_upgrade_when(kubelet_has_failed, arguments(WORKER2, **from_binaries()), tmp_path / "killed.log")
    assert NEW in kind.on(WORKER2, "kubelet --version")

    said = failure(upgrade(WORKER2, **from_binaries()))

    assert "invalid Node Allocatable configuration" in said
    assert_is_back(WORKER2, before)


def test_the_upgrade_finishes_once_the_cause_is_mended():
    kind.on(WORKER2, f"rm {PATCH}")

    upgrade("all", upkeep_wait_timeout=120, **from_binaries()).succeeded()

    kind.assert_upgraded([MASTER], [WORKER, WORKER2])
    assert kind.cordoned() == set()
    for node in kind.nodes():
        kind.on(node, "test ! -e /var/lib/upkeep/undo")
