"""Has a kubeadm write this master's static pods to a scratch folder. `upgrade diff` knows neither etcd nor patches."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .....module_utils._kube.objects import annotation, dig
from ...._platforms.versions import image_tag
from ...command_line import values_of
from ...host import main_container, static_pods
from ..findings import Unanswered
from .workspace import Workspace

ENDPOINT = "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint"
Pods = dict[str, dict[str, Any]]  # by file name


class UnknownGates(Unanswered):
    """kubeadm does not know these of its own feature gates."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(f"kubeadm does not know the feature gate {', '.join(names)}")
        self.names = names


@dataclass
class Generator:
    node_name: str
    runtime_endpoint: str
    live: Pods
    configuration: dict[str, Any]  # the stored ClusterConfiguration

    @property
    def has_etcd(self) -> bool:
        return "etcd.yaml" in self.live and not dig(self.configuration, "etcd", "external")

    def config(self, version: str, patches: str, *, keeps_etcd: bool = False) -> str:
        """What `kubeadm upgrade` puts together from the cluster."""
        cluster = {**self.configuration, "kubernetesVersion": f"v{version}"}
        if keeps_etcd and self.has_etcd and (tag := image_tag(main_container(self.live["etcd.yaml"]).get("image", ""))):
            # Which flags kubeadm gives etcd depends on its version.
            cluster["etcd"] = {"local": {**(dig(cluster, "etcd", "local") or {}), "imageTag": tag}}
        node = {
            "apiVersion": cluster.get("apiVersion"),
            "kind": "InitConfiguration",
            "localAPIEndpoint": _endpoint(self.live["kube-apiserver.yaml"]),
            "nodeRegistration": {"name": self.node_name, "criSocket": self.runtime_endpoint},
            **({"patches": {"directory": patches}} if patches else {}),
        }
        return "\n---\n".join(json.dumps(document, default=str) for document in (node, cluster))

    def generate(self, workspace: Workspace, kubeadm: str, config: str) -> Pods:
        phases = ["control-plane all", *(["etcd local"] if self.has_etcd else [])]
        found = workspace.probe("target/manifests.sh", kubeadm, workspace.send(f"---\n{config}"), *phases)
        if unknown := re.findall(r"(\w+) is not a valid feature name", found.get("failed", "")):
            raise UnknownGates(sorted(unknown))  # kubeadm lists them in a random order
        if "failed" in found or not static_pods(found):
            raise Unanswered(f"kubeadm said: {error_of(found.get('failed', ''))}")
        return static_pods(found)


def error_of(output: str) -> str:
    """kubeadm's error without its warnings, and without the lines in which it quotes a file."""
    lines = [line for line in output.splitlines() if line.strip() and not re.match(r"[IW]\d{4} |\[\w", line)]
    return lines[0][:300] if lines else "nothing"


def _endpoint(pod: Mapping[str, Any]) -> dict[str, object]:
    flags = values_of(pod)
    stated = annotation(dict(pod), ENDPOINT) or f"{flags.get('--advertise-address', '')}:{flags.get('--secure-port')}"
    address, _, port = stated.rpartition(":")
    return {"advertiseAddress": address.strip("[]"), "bindPort": int(port) if port.isdigit() else 6443}
