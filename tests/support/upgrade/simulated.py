"""Simulated hosts in front of a real API server."""

import json
from pathlib import Path

from ..playbook import run_playbook
from .connection.simulated import COMPONENTS, static_pod

READY = [{"type": "Ready", "status": "True"}]


class SimulatedCluster:
    def __init__(self, plane, folder):
        self.plane, self.folder, self.kubectl = plane, folder, plane.kubectl
        self.inventory = folder / "hosts"

    def build(self, workers, masters=1, version="1.33.4", variables=(), strangers=()):
        """`strangers` are in the inventory, but have no Node."""
        masters = [f"master{number}" for number in range(1, masters + 1)]
        workers = [f"worker{number}" for number in range(1, workers + 1)]
        for kind in ("nodes", "namespaces/kube-system/pods", "namespaces/kube-system/configmaps"):
            self.kubectl("delete", f"--raw=/api/v1/{kind}?gracePeriodSeconds=0")
        status = {"conditions": READY, "nodeInfo": {"kubeletVersion": f"v{version}"}}
        nodes = [{"kind": "Node", "metadata": {"name": name}, "status": status} for name in masters + workers]
        pods = [_mirror_pod(component, master, version) for master in masters for component in COMPONENTS]
        stored = {"ClusterConfiguration": f"kind: ClusterConfiguration\nkubernetesVersion: v{version}\n"}
        stored["ClusterConfiguration"] += "apiVersion: kubeadm.k8s.io/v1beta4\n"
        config = {
            "kind": "ConfigMap",
            "metadata": {"name": "kubeadm-config", "namespace": "kube-system"},
            "data": stored,
        }
        self.kubectl("create", "--validate=false", "-f-", stdin=_listed(*nodes, *pods, config))
        ready = json.dumps({"status": {"conditions": READY}})
        self.kubectl("patch", "-f-", "--subresource=status", "-p", ready, stdin=_listed(*pods))
        lines = ["[masters]", *masters, "[nodes]", *masters, *workers, *strangers]
        lines += ["[OSEv3:children]", "masters", "nodes", "[OSEv3:vars]", "ansible_connection=simulated"]
        lines += ["ansible_python_interpreter=/usr/bin/python3", f"simulated_kubeconfig={self.plane.kubeconfig}"]
        self.inventory.write_text("\n".join([*lines, f"simulated_version={version}", *variables, ""]))

    @property
    def upgradable(self):
        """The variable with which the hosts take an upgrade's commands. Without it, a command fails the test."""
        return f"simulated_kubectl={self.plane.bin / 'kubectl'}"

    def marks_and_cordons(self):
        nodes = {node["metadata"]["name"]: node for node in self.kubectl.get("nodes")["items"]}
        return (
            [name for name, node in nodes.items() if "upkeep.cluster/" in str(node["metadata"].get("annotations"))],
            [name for name, node in nodes.items() if node["spec"].get("unschedulable")],
        )

    def run(self, playbook, *arguments, env=None, **options):
        env = {"ANSIBLE_CONNECTION_PLUGINS": Path(__file__).parent / "connection", **(env or {})}
        playbook = f"upkeep.cluster.{playbook}" if isinstance(playbook, str) else playbook
        return run_playbook(playbook, "-i", self.inventory, *arguments, env=env, cwd=self.folder, **options)


def _listed(*objects):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", **each} for each in objects]})


def _mirror_pod(component, node, version):
    pod = json.loads(static_pod(component, version))
    pod["metadata"] = {"name": f"{component}-{node}", "namespace": "kube-system", "labels": {"component": component}}
    pod["spec"]["nodeName"] = node
    return pod


def plan_of(run):
    """The printed plan, by host."""
    lines = run.output.partition("Plan:\n")[2].splitlines()
    end = next(number for number, line in enumerate(lines) if not line.startswith("  "))
    return dict(line.strip().split(": ", 1) for line in lines[:end])
