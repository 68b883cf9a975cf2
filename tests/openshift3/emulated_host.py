"""One host with OpenShift 3.11's file layout and commands, and Python 2.7."""

import base64
import json
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from support import tools
from support.control_plane import free_port
from support.kubectl import wait_until
from support.recycler import HOSTPATH, MASTER_CONFIG, NFS, POD

HERE = Path(__file__).parent
OLD, NEW = "3.11.100", "3.11.200"
REGISTRY = "registry.example.test/origin"
TEMPLATE = "/etc/origin/master/recycler_pod.yaml"
SEARCH_PATH = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
ETCD_SETTINGS = """\
ETCD_DATA_DIR=/var/lib/etcd/
ETCD_ADVERTISE_CLIENT_URLS={url}
ETCD_PEER_TRUSTED_CA_FILE=/etc/etcd/ca.crt
ETCD_PEER_CERT_FILE=/etc/etcd/peer.crt
ETCD_PEER_KEY_FILE=/etc/etcd/peer.key
"""


def static_pod(component, script, image):
    labels = {"openshift.io/control-plane": "true", "openshift.io/component": component}
    container = {"name": component, "image": image, "command": ["/bin/bash", "-c"], "args": [script]}
    metadata = {"name": f"master-{component}", "namespace": "kube-system", "labels": labels}
    return yaml.safe_dump(
        {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container]}}
    )


class EmulatedHost:
    def __init__(self, name, plane, folder):
        self.name, self._plane, self._folder = name, plane, folder / name
        self._port, self.process = free_port(), None

    def start(self, record):
        self._lay_out(self._folder / "files")
        shared = [self._plane.bin.parent, tools.bin_dir("python2.7").parent, sys.prefix, sys.base_prefix]
        namespaces = ["unshare", "--mount", "--uts", "--pid", "--kill-child"]
        boot = [HERE / "boot", self.name, self._folder, record, *(path for path in shared if path != "/usr")]
        log = self._folder / "boot.log"
        with log.open("w") as output:
            self.process = subprocess.Popen([*namespaces, *boot], stdout=output, stderr=output, env=SEARCH_PATH)
        wait_until(lambda: self.process.poll() is not None or self.path("/run/booted").exists(), self.name)
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        self.process.kill()
        self.process.wait()

    def path(self, path):
        return Path(f"/proc/{self.process.pid}/root{path}")

    def run(self, *command):
        pid = self.process.pid
        enter = ["nsenter", f"--target={pid}", "--mount", "--uts", f"--pid=/proc/{pid}/ns/pid_for_children"]
        return subprocess.run([*enter, *command], check=True, capture_output=True, text=True, env=SEARCH_PATH).stdout

    def _lay_out(self, root):
        shutil.copytree(HERE / "host", root)
        files = {**self._node_files(), **(self._master_files() if self.name.startswith("master") else {})}
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        (root / "usr/libexec/emulation/python").chmod(0o755)
        (root / "usr/bin/python").symlink_to(tools.bin_dir("python2.7") / "python2.7")
        for program in ("kube-controller-manager", "etcdctl"):
            (root / "usr/libexec/emulation" / program).symlink_to(self._plane.bin / program)

    def _node_files(self):
        plane = self._plane
        settings = {"server": plane.port, "port": self._port, "token": plane.tokens["controllers"]}
        rpms = ("origin", "origin-hyperkube", "origin-node", "origin-clients")
        return {
            "etc/emulation.json": json.dumps({**settings, "ca": plane.ca_cert.read_text()}),
            "etc/origin/node/node-config.yaml": "kind: KubeletConfiguration\n",
            "usr/libexec/emulation/python": f'#!/bin/sh\nexec "{sys.executable}" "$@"\n',
            "var/lib/emulation/offered": f"{OLD}\n{NEW}\n",
            **{f"var/lib/emulation/rpms/{name}": f"{OLD}\n" for name in rpms},
        }

    def _master_files(self):
        ca, image = self._plane.ca_cert.read_text(), f"{REGISTRY}-control-plane:v{OLD}"
        flags = "".join(f"    {flag}:\n    - {TEMPLATE}\n" for flag in (NFS, HOSTPATH))
        config = MASTER_CONFIG.replace("  controllerArguments:\n", f"  controllerArguments:\n{flags}")
        return {
            "etc/origin/master/master-config.yaml": config,
            TEMPLATE[1:]: POD,
            "etc/origin/master/ca.crt": ca,
            "etc/origin/master/admin.kubeconfig": self._kubeconfig(self._port),
            "etc/origin/master/openshift-master.kubeconfig": self._kubeconfig(self._plane.port),
            "etc/origin/node/pods/apiserver.yaml": static_pod("api", "exec openshift start master api", image),
            "etc/origin/node/pods/controller.yaml": static_pod(
                "controllers", "exec openshift start master controllers", image
            ),
            "etc/origin/node/pods/etcd.yaml": static_pod("etcd", "exec sleep infinity", "etcd:3.2.32"),
            "etc/etcd/etcd.conf": ETCD_SETTINGS.format(url=self._plane.etcd_url),
            "etc/etcd/ca.crt": ca,
            "etc/etcd/peer.crt": self._plane.client_cert.read_text(),
            "etc/etcd/peer.key": self._plane.client_key.read_text(),
            "var/lib/etcd/member/snap/db": "",
        }

    def _kubeconfig(self, port):
        authority = base64.b64encode(self._plane.ca_cert.read_bytes()).decode()
        cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority-data": authority}
        config = yaml.safe_load(self._plane.kubeconfig.read_text())
        config["clusters"][0]["cluster"] = cluster
        config["users"][0]["user"] = {"token": self._plane.tokens["admin"]}
        return yaml.safe_dump(config)
