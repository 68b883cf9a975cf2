"""The version upgrade of the kind cluster, once by hand and once by the playbook, each on a new cluster."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support import paths
from support.kubectl import Kubectl

from .. import contenders
from ..table import Line, describe, ratios, say

# The test cluster has no newer etcd and no CoreDNS.
KUBEADM_ARGUMENTS = [
    "--etcd-upgrade=false",
    "--patches=/kind/patches",
    "--ignore-preflight-errors=CoreDNSUnsupportedPlugins,CoreDNSMigration",
]


def cluster(*arguments, first=paths.OLD):
    environment = {**os.environ, "UPKEEP_TEST_FIRST": first}
    subprocess.run([os.environ["UPKEEP_TEST_CLUSTER"], *arguments], check=True, stdout=sys.stderr, env=environment)


def is_at(version):
    kubectl = Kubectl(os.environ["KUBECONFIG"])
    nodes = kubectl.get("nodes")["items"]
    versions = {node["status"]["nodeInfo"]["kubeletVersion"] for node in nodes}
    versions.add(json.loads(kubectl("get", "--raw=/version"))["gitVersion"])
    return versions == {f"v{version}"} and not any(node["spec"].get("unschedulable") for node in nodes)


def _timed(folder, command):
    # Most of the memory is used on the nodes, out of sight.
    sample = contenders.timed(folder, os.environ["KUBECONFIG"], command)._replace(mebibytes=None)
    assert is_at(paths.NEW), "the cluster is not upgraded"
    say(f"  {Path(command[0]).name}: {describe([sample])}")
    return [sample]


def _upgrade(folder, command):
    if not is_at(paths.OLD):
        cluster("recreate")
    cluster("stage")
    return _timed(folder, command)


def upgrade(lab):
    folder = lab.folder()
    variables = {
        "upkeep_kubernetes_version": paths.NEW,
        "upkeep_kubernetes_binaries": os.environ["UPKEEP_TEST_NEW_BIN"],
        "upkeep_kubeadm_args": KUBEADM_ARGUMENTS,
    }
    inventory = os.environ["UPKEEP_TEST_INVENTORY"]
    playbook = ["ansible-playbook", "-i", inventory, "-e", json.dumps(variables), "upkeep.cluster.upgrade"]
    by_hand = _upgrade(folder, [Path(__file__).parents[1] / "upgrade_by_hand.sh", *KUBEADM_ARGUMENTS])
    ours = _upgrade(folder, playbook)
    [share] = ratios(ours, by_hand)
    work = f"Upgrade of 3 real nodes from {paths.OLD} to {paths.NEW}"
    yield Line(work, describe(ours), f"By hand: {describe(by_hand)}", f"{share:.2f} x", "At most 1.3 x", share <= 1.3)
    again = _timed(folder, playbook)
    yield Line("The same playbook once more", describe(again), "", "", "Under 30 s", again[0].seconds < 30)
