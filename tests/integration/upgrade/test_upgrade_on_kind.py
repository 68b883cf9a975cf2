"""Preflight and failing drains on real hosts. No version changes here."""

import json
import os

import pytest

from support.paths import NEW, OLD
from support.playbook import run_playbook
from support.upgrade import kind, workloads
from support.upgrade.kind import MASTER, WORKER, WORKER2

pytestmark = pytest.mark.disruptive
NAMESPACE = "upgrade-drains"
MANIFESTS = "/etc/kubernetes/manifests"
FILES = (
    "find /etc/kubernetes /etc/apt /usr/bin/kube* /var/backups /var/cache/upkeep -type f -printf '%p %T@\\n' || true"
)


def run(playbook, *arguments, **variables):
    variables = {"upkeep_kubeadm_args": kind.KUBEADM_ARGS, **variables}
    inventory = os.environ["UPKEEP_TEST_INVENTORY"]
    return run_playbook(f"upkeep.cluster.{playbook}", "-i", inventory, "-e", json.dumps(variables), *arguments)


def failure(done):
    assert done.returncode, done.output
    return "\n".join(result["msg"] for result in done.results if result["failed"])


@pytest.fixture(scope="module")
def kubectl(request):
    kubectl = request.getfixturevalue("kind")
    workloads.install(NAMESPACE, WORKER, replicas=1, available=1)
    yield kubectl
    kubectl("delete", "namespace", NAMESPACE)


@pytest.fixture
def stale_network(kubectl):
    """With this, an upgrade to the version that runs has to drain."""
    kubectl.apply(workloads.drain_only(NAMESPACE, 2))
    yield
    kubectl.apply(workloads.drain_only(NAMESPACE, 1))


@pytest.fixture
def careless_admin():
    kind.on(MASTER, f"cp -p {MANIFESTS}/kube-scheduler.yaml /var/tmp/")
    kind.on(WORKER2, "cp -p /var/lib/kubelet/config.yaml /var/tmp/; echo 'maxPods: 42' >>/var/lib/kubelet/config.yaml")
    edit = "s/^    - kube-scheduler$/&\\n    - --v=1/"
    kind.on(MASTER, f"cd {MANIFESTS}; sed '{edit}' kube-scheduler.yaml >.new; mv .new kube-scheduler.yaml")
    kind.on(WORKER, f"printf 'kind: Pod\\nmetadata: {{name: old}}\\n' >{MANIFESTS}/old.yaml.bak")
    yield
    kind.on(WORKER, f"rm {MANIFESTS}/old.yaml.bak")
    kind.on(WORKER2, "cp -p /var/tmp/config.yaml /var/lib/kubelet/")
    kind.on(
        MASTER,
        f"cp -p /var/tmp/kube-scheduler.yaml {MANIFESTS}/.new; mv {MANIFESTS}/.new {MANIFESTS}/kube-scheduler.yaml",
    )


def test_a_failed_drain_names_the_pod_and_its_budget_and_lifts_our_cordon(kubectl, stale_network):
    (pod,) = workloads.pods(NAMESPACE, "web")

    done = run("upgrade_nodes", upkeep_kubernetes_version=OLD, openshift_upgrade_nodes_drain_timeout="3")

    name = pod["metadata"]["name"]
    assert f"pod {NAMESPACE}/{name} is held by PodDisruptionBudget {NAMESPACE}/web (1 healthy, 1 needed)" in failure(
        done
    )
    assert (kind.cordoned(), kind.marked()) == (set(), set())
    assert [each["metadata"]["name"] for each in workloads.pods(NAMESPACE, "web")] == [name]
    assert set(workloads.network_tags(NAMESPACE).values()) == {"1"}


def test_after_a_failed_hook_the_rerun_finishes_and_an_admins_cordon_stays(kubectl, stale_network, tmp_path):
    hook = tmp_path / "hook.yml"
    variables = {"upkeep_kubernetes_version": OLD, "openshift_node_upgrade_hook": str(hook)}
    kubectl("cordon", WORKER2)
    try:
        hook.write_text("- fail: {msg: The firmware is missing.}")
        failed = run("upgrade_nodes", "--limit", WORKER2, **variables)
        assert "The firmware is missing." in failure(failed)
        assert "still runs an old pod" not in " ".join(failed.output.split())
        assert (kind.cordoned(), kind.marked()) == ({WORKER2}, {WORKER2})

        hook.write_text("- debug: {msg: flashed}")
        output = " ".join(run("upgrade_nodes", "--limit", WORKER2, **variables).succeeded().output.split())
        assert "flashed" in output
        assert output.count("still runs an old pod") == 1
        assert f"still runs an old pod on 2 nodes: {MASTER}, {WORKER}." in output
        assert (kind.cordoned(), kind.marked()) == ({WORKER2}, set())
        assert workloads.network_tags(NAMESPACE) == {MASTER: "1", WORKER: "1", WORKER2: "2"}
    finally:
        kubectl("uncordon", WORKER2)


def test_preflight_lists_every_problem_and_changes_nothing(kubectl, careless_admin, tmp_path):
    (tmp_path / "kubeadm").write_text("cut short")
    (tmp_path / "kubeadm.sha256").write_text("0" * 64)
    before = {node: kind.on(node, FILES) for node in kind.nodes()}

    done = run(
        "upgrade",
        upkeep_kubernetes_version=NEW,
        upkeep_kubernetes_binaries=str(tmp_path),
        openshift_certificate_expiry_warning_days="4000",
        etcd_backup_dir="/proc/backups",
    )

    for expected in (
        f"{MASTER}: kubeadm would drop the edits to --v in kube-scheduler.yaml.",
        f"{WORKER2}: kubeadm would drop the edits to maxPods in /var/lib/kubelet/config.yaml.",
        f"{WORKER}: old.yaml.bak looks like a backup",
        f"PodDisruptionBudget {NAMESPACE}/web allows no eviction (1 of 1 pods are healthy), so {WORKER} cannot",
        "kubeadm does not match kubeadm.sha256",
        "kubelet is missing",
        "/etc/kubernetes/pki/ca.crt expires on",
        "has 0 MiB free for /proc/backups",
    ):
        assert expected in failure(done)
    assert "apiserver.crt" not in failure(done)
    assert {node: kind.on(node, FILES) for node in kind.nodes()} == before
