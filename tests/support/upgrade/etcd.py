"""The first master's etcd, and a newer one for kubeadm to upgrade it to."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from .. import long_downloads
from . import kind

PKI = "/etc/kubernetes/pki/etcd"


def unpack_new(root):
    """Fill an image's folder with Debian's etcd, and return its version."""
    for package in long_downloads.etcd_packages().glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
    for library in ("lib64/ld-linux-x86-64.so.2", "lib/x86_64-linux-gnu/libc.so.6"):
        Path(root, library).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(f"/{library}", Path(root, library))
    return subprocess.check_output([Path(root, "usr/bin/etcd"), "--version"], text=True).split()[2]


def ask_for_new():
    """Load the image, and name it in kubeadm's configuration, as an admin who pins etcd does. Returns its version."""
    with tempfile.TemporaryDirectory() as root:
        version = unpack_new(root)
        kind.load_image(root, [f"upkeep.test/etcd:{version}-0"])
    with kind.kubeadm_configuration() as configuration:
        configuration["etcd"]["local"]["imageTag"] = f"{version}-0"
    return version


def versions():
    """What the running process says: `etcdserver` is its own version, and `etcdcluster` that of its data."""
    client = f"-cert {PKI}/healthcheck-client.crt -key {PKI}/healthcheck-client.key -CAfile {PKI}/ca.crt"
    request = r"printf 'GET /version HTTP/1.0\r\n\r\n'"
    answer = kind.on(kind.MASTER, f"{request} | openssl s_client -quiet -ignore_unexpected_eof {client} 127.0.0.1:2379")
    return yaml.safe_load(answer.splitlines()[-1])


def etcdctl(*arguments):
    client = [f"--cert={PKI}/healthcheck-client.crt", f"--key={PKI}/healthcheck-client.key", f"--cacert={PKI}/ca.crt"]
    return kind.kubectl()("exec", "-n", "kube-system", f"etcd-{kind.MASTER}", "--", "etcdctl", *client, *arguments)
