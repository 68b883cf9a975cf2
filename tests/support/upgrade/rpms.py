"""Nodes whose programs come from dnf: a repository for each minor version, laid out as Kubernetes' own."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .. import long_downloads, paths
from . import kind
from .packages import PROGRAMS, minor_folder

REPO_FILE = "/etc/yum.repos.d/kubernetes.repo"
NAMES = " ".join(PROGRAMS)


def repo_file(version):
    """With the settings of Kubernetes' installation guide."""
    address = f"{kind.SERVER}/{minor_folder(version)}/rpm"
    settings = {
        "name": "Kubernetes",
        "baseurl": f"{address}/",
        "enabled": 1,
        "gpgcheck": 1,
        "gpgkey": f"{address}/repodata/repomd.xml.key",
        "exclude": "kubelet kubeadm kubectl cri-tools kubernetes-cni",
    }
    return "[kubernetes]\n" + "".join(f"{name}={value}\n" for name, value in settings.items())


def put_nodes_under_dnf():
    """The first master builds and serves the packages. The old ones replace the programs that the nodes came with."""
    kind.serve(Path(__file__).with_name("rpm"))
    with ThreadPoolExecutor() as pool:
        list(pool.map(_install_dnf, kind.nodes()))
        kind.copy(os.environ["UPKEEP_TEST_NEW_BIN"], kind.MASTER, "/var/tmp/new")
        for version, binaries in ((paths.OLD, "/usr/bin"), (paths.NEW, "/var/tmp/new")):
            kind.on(kind.MASTER, f"sh /srv/build_repository.sh /srv/{minor_folder(version)}/rpm {version} {binaries}")
        list(pool.map(_install_old_packages, kind.nodes()))


def add_dead_repository(node):
    kind.on(node, f"printf '[gone]\\nname=Gone\\nbaseurl={kind.SERVER}/gone/\\n' >/etc/yum.repos.d/gone.repo")
    assert "gone" in kind.on(node, "! dnf -q makecache 2>&1"), "dnf should fail on it"


def _install_dnf(node):
    kind.copy(long_downloads.dnf_packages(), node, "/var/tmp/dnf")
    kind.copy(Path(__file__).with_name("rpm"), node, "/var/tmp/dnf")
    kind.on(node, "sh /var/tmp/dnf/install_dnf.sh /var/tmp/dnf")


def _install_old_packages(node):
    kind.on(node, f"printf %s '{repo_file(paths.OLD)}' >{REPO_FILE}")
    kind.on(node, f"dnf -qy install --disableexcludes=kubernetes {NAMES}; systemctl restart kubelet")
