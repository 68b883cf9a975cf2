"""The scenario's steps. Usage: upgrade_steps.py prepare | interrupt | cleanup | hook NAME NODE"""

import json
import os
import subprocess
import sys
from pathlib import Path

from support.upgrade import kind, packages, workloads

NAMESPACE = "upgrade-scenario"
SCRATCH = Path(os.environ["MOLECULE_EPHEMERAL_DIRECTORY"])
HOOK_LOG, READY_LOG = SCRATCH / "hooks.jsonl", SCRATCH / "ready.log"
HOOKS = ("master_pre", "master", "master_post", "node_pre_drain", "node_pre", "node", "node_post")


def prepare():
    kind.stage_new_version()
    packages.put_nodes_under_apt()
    workloads.install(NAMESPACE, kind.WORKER, replicas=2, available=1)
    kind.kubectl()("create", "configmap", "keepsake", "-n", NAMESPACE, "--from-literal=from=before the upgrade")
    kind.kubectl()("cordon", kind.WORKER2)
    (SCRATCH / "network.json").write_text(json.dumps(workloads.drain_only(NAMESPACE, 2)))
    HOOK_LOG.touch()
    for name in HOOKS:
        command = {"argv": [sys.executable, __file__, "hook", name, "{{ inventory_hostname }}"]}
        (SCRATCH / f"{name}.yml").write_text(json.dumps([{"command": command, "delegate_to": "localhost"}]))
    with open(READY_LOG, "w") as log:
        watcher = ["timeout", "1500", sys.executable, "-m", "support.upgrade.workloads", NAMESPACE]
        subprocess.Popen(watcher, stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.DEVNULL)


def hook(name, node):
    """Note what a hook would find."""
    objects = kind.kubectl().get("nodes,pods", "--all-namespaces")["items"]
    (own,) = (each for each in objects if each["kind"] == "Node" and each["metadata"]["name"] == node)

    def tags(label, value):
        pods = [each["spec"] for each in objects if each["metadata"].get("labels", {}).get(label) == value]
        return [(pod.get("nodeName"), pod["containers"][0]["image"].rpartition(":")[2].lstrip("v")) for pod in pods]

    found = {
        "hook": name,
        "node": node,
        "api": dict(tags("component", "kube-apiserver"))[kind.MASTER],
        "kubelet": own["status"]["nodeInfo"]["kubeletVersion"].lstrip("v"),
        "cordoned": own["spec"].get("unschedulable", False),
        "replicas": sum(on == node for on, _ in tags("app", "web")),
        "network": dict(tags("app", "network")),
    }
    with open(HOOK_LOG, "a") as log:
        print(json.dumps(found), file=log)


def interrupt():
    log = SCRATCH / "killed.log"
    arguments = ["-i", os.environ["UPKEEP_TEST_INVENTORY"], "-i", Path(__file__).parent / "inventory"]
    # By then the first worker is cordoned, drained and half upgraded.
    kind.kill_upgrade_when(lambda: ": kubeadm upgrade node" in _after_first_worker(log), arguments, log)
    assert kind.cordoned() == {kind.WORKER, kind.WORKER2}


def _after_first_worker(log):
    return log.read_text().partition("PLAY [Upgrade the nodes]")[2]


def cleanup():
    kind.kubectl()("delete", "namespace", NAMESPACE, "--ignore-not-found", "--wait=false")
    kind.kubectl()("uncordon", kind.WORKER2)


if __name__ == "__main__":
    {"prepare": prepare, "hook": hook, "interrupt": interrupt, "cleanup": cleanup}[sys.argv[1]](*sys.argv[2:])
