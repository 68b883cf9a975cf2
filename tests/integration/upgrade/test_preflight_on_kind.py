"""Preflight asks the real programs of the next version. No version changes here."""

import contextlib
import json
import os
import subprocess

import pytest
import yaml

from support.kubectl import wait_until
from support.paths import NEW
from support.playbook import run_playbook
from support.upgrade import kind
from support.upgrade.kind import MASTER, WORKER, WORKER2

pytestmark = pytest.mark.disruptive
GATE = "LegacySidecarContainers"
ETCD = "/etc/kubernetes/manifests/etcd.yaml"
DROP_INS = "/etc/systemd/system/kubelet.service.d"
CTR = "ctr --namespace=k8s.io"
TRACES = f"""\
find /etc/kubernetes /var/lib/kubelet/*.* /usr/bin/kube* /var/cache /tmp -type f -printf '%p %T@\\n'
ls -A /etc/kubernetes /var/cache /tmp; find /root -type f; {CTR} images list -q
{CTR} containers list | grep upkeep-pre || true
"""


def run(playbook, *arguments, kubeadm_args=kind.KUBEADM_ARGS):
    variables = {
        "upkeep_kubernetes_version": NEW,
        "upkeep_kubernetes_binaries": os.environ["UPKEEP_TEST_NEW_BIN"],
        "upkeep_kubeadm_args": kubeadm_args,
    }
    return run_playbook(playbook, "-i", os.environ["UPKEEP_TEST_INVENTORY"], "-e", json.dumps(variables), *arguments)


def said(done):
    return " ".join([*done.output.split(), *(result["msg"] for result in done.results if result["failed"])])


def traces():
    return {node: kind.on(node, TRACES) for node in (MASTER, WORKER, WORKER2)}


@pytest.fixture(scope="module")
def kubectl(request):
    kubectl = request.getfixturevalue("kind")
    kind.stage_new_version()
    return kubectl


@pytest.fixture
def undo():
    with contextlib.ExitStack() as stack:
        yield stack


def change(undo, node, path, script):
    """`script` writes the new file to its output."""
    kept, new = f"/var/tmp/kept{path.replace('/', '-')}", f"{os.path.dirname(path)}/.new"
    kind.on(node, f"mkdir -p {os.path.dirname(path)}; [ ! -e {path} ] || cp -p {path} {kept}")
    undo.callback(kind.on, node, f"if [ -e {kept} ]; then mv {kept} {new}; mv {new} {path}; else rm {path}; fi")
    kind.on(node, f"({script}) >{new}; [ ! -e {kept} ] || chmod --reference={kept} {new}; mv {new} {path}")


def give_the_api_server(kubectl, undo, **flags):
    def store(text):
        patch = json.dumps({"data": {"ClusterConfiguration": text}})
        kubectl("patch", "configmap/kubeadm-config", "--namespace=kube-system", "--patch", patch)

    before = kubectl.get("configmap/kubeadm-config", "--namespace=kube-system")["data"]["ClusterConfiguration"]
    undo.callback(store, before)
    config = yaml.safe_load(before)
    config["apiServer"]["extraArgs"] += [{"name": name.replace("_", "-"), "value": flags[name]} for name in flags]
    store(yaml.safe_dump(config))


def wait_for_etcd(*, edited):
    """Until the API server reaches the etcd that the manifest now describes."""
    script = f"""export KUBECONFIG=/etc/kubernetes/admin.conf; kubectl get --raw /readyz &&
    kubectl -n kube-system wait --timeout=1s --for=condition=Ready pod --selector=tier=control-plane &&
    kubectl -n kube-system get pod/etcd-{MASTER} -o yaml"""

    def is_back():
        done = subprocess.run(["docker", "exec", MASTER, "sh", "-c", script], capture_output=True, text=True)
        return done.returncode == 0 and ("--quota-backend-bytes" in done.stdout) == edited

    wait_until(is_back, "etcd's restart", 240)


def test_a_sound_cluster_passes_every_check_with_patches_from_a_config_file(kubectl, undo):
    config = {"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "UpgradeConfiguration"}
    config["apply"] = {"patches": {"directory": "/kind/patches"}}
    for node in (MASTER, WORKER, WORKER2):
        change(undo, node, "/root/upgrade.yaml", f"echo '{json.dumps(config)}'")
    before = traces()

    done = run("upkeep.cluster.preflight", kubeadm_args="--config=/root/upgrade.yaml").succeeded()

    assert "[WARNING]" not in done.output
    assert traces() == before


def test_every_setting_that_the_target_refuses_or_drops_stops_the_upgrade(kubectl, undo):
    give_the_api_server(kubectl, undo, feature_gates=f"{GATE}=true,SidecarContainers=false", no_such_token="hunter2")
    patch = [{"op": "add", "path": "/spec/containers/0/command/-", "value": "--port=0"}]
    change(undo, MASTER, "/kind/patches/kube-scheduler+json.json", f"echo '{json.dumps(patch)}'")
    change(undo, WORKER, "/etc/default/kubelet", "echo 'KUBELET_KUBEADM_ARGS=\"--register-schedulable=true\"'")
    change(undo, WORKER, f"{DROP_INS}/20-own.conf", "printf '[Service]\\nEnvironmentFile=-/etc/default/kubelet\\n'")
    config = "/var/lib/kubelet/config.yaml"
    change(undo, WORKER2, config, f"cat {config}; echo 'featureGates: {{{GATE}: true}}'")
    subprocess.run(["docker", "cp", f"{os.environ['UPKEEP_TEST_NEW_BIN']}/kubeadm", f"{MASTER}:/var/tmp/"], check=True)
    change(undo, MASTER, "/usr/bin/kubeadm", "cat /var/tmp/kubeadm; rm /var/tmp/kubeadm")
    kind.on(WORKER, "mv /kind/patches /kind/aside")
    undo.callback(kind.on, WORKER, "mv /kind/aside /kind/patches")
    undo.callback(wait_for_etcd, edited=False)
    change(undo, MASTER, ETCD, f"sed 's/^    - etcd$/&\\n    - --quota-backend-bytes=4000000000/' {ETCD}")
    wait_for_etcd(edited=True)
    before = traces()

    done = run("upkeep.cluster.upgrade", "-vvv", kubeadm_args="--patches=/kind/patches")

    (failure,) = {result["msg"] for result in done.results if result["failed"] and "Preflight found" in result["msg"]}
    api, stored = f"{MASTER}: kube-apiserver {NEW}", "Remove it in the ConfigMap kubeadm-config."
    for expected in (
        "Preflight found 8 problems",
        f"{WORKER}: lacks /kind/patches, which kubeadm is told to read.",
        f"{api} does not know the feature gate {GATE}. {stored}",
        f"{api} has locked the feature gate SidecarContainers. {stored}",
        f"{api} does not know the flag --no-such-token. {stored}",
        f"{MASTER}: kube-scheduler {NEW} does not know the flag --port. Remove it in /kind/patches/kube-scheduler+json",
        f"{WORKER}: kubelet {NEW} does not know the flag --register-schedulable. Remove it in /etc/default/kubelet.",
        f"{WORKER2}: kubelet {NEW} does not know the feature gate {GATE}. Remove it in {config}.",
        f"{MASTER}: kubeadm would drop the edits to --quota-backend-bytes in etcd.yaml.",
    ):
        assert expected in failure
    assert "hunter2" not in done.output
    assert (traces(), kind.cordoned(), kind.marked()) == (before, set(), set())


def test_an_absent_image_is_a_warning_and_is_asked_after_the_download(kubectl, undo):
    give_the_api_server(kubectl, undo, feature_gates=f"{GATE}=true")
    image = f"upkeep.test/kube-apiserver:v{NEW}"
    kind.on(MASTER, f"{CTR} images tag {image} {image}-aside; {CTR} images remove {image}")
    arrives = f"{CTR} images tag --force {image}-aside {image}"
    undo.callback(kind.on, MASTER, f"{arrives}; {CTR} images remove {image}-aside; rm -rf /var/cache/upkeep")
    tasks = [
        {"import_role": {"name": "upkeep.cluster.preflight"}},
        {"raw": arrives},  # the nodes can pull nothing
        {"import_role": {"name": "upkeep.cluster.node_upgrade", "tasks_from": "download"}},
    ]

    done = run([{"hosts": "masters", "gather_facts": False, "tasks": tasks}])

    assert f"the settings of kube-apiserver {NEW} could not be checked: its image is not on the host" in said(done)
    assert f"kube-apiserver, to judge by kubelet {NEW}, does not know the feature gate {GATE}" in said(done)
    assert done.last["failed"]
    assert done.last["task"].endswith("Download the new version")
    assert f"{MASTER}: kube-apiserver {NEW} does not know the feature gate {GATE}" in done.last["msg"]
