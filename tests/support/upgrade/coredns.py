"""CoreDNS as kubeadm's addon, and a client on every node that keeps asking it for a Service."""

import contextlib
import shutil
import subprocess
import sys
import tempfile
from typing import NamedTuple

from .. import long_downloads, paths, tools
from ..kubectl import wait_until
from . import kind, workloads

NAMESPACE = "dns-clients"
SERVERS = "k8s-app=kube-dns"
REPOSITORY = "--image-repository=upkeep.test"
# kubeadm's default forwards to the node's resolver, and has cache settings that this CoreDNS is too old for.
COREFILE = """\
.:53 {
    errors
    health {
       lameduck 5s
    }
    ready
    kubernetes cluster.local in-addr.arpa ip6.arpa {
       pods insecure
       ttl 30
    }
    cache 30
    reload
    loadbalance
}
"""
# Like glibc, nslookup asks twice before it gives up.
CLIENT = """
trap exit TERM
while sleep 0.5; do
  echo "$(date +%s)" $(nslookup -type=a kubernetes.default.svc.cluster.local 2>&1 | sed '/^Server:/,/^$/d')
done
"""


class Lookup(NamedTuple):
    time: int
    answer: str


def image_of(version):
    """The image that kubeadm of this version deploys."""
    options = [f"--kubernetes-version={version}", REPOSITORY]
    images = subprocess.check_output(
        [tools.bin_dir(version) / "kubeadm", "config", "images", "list", *options], text=True
    )
    return next(image for image in images.split() if "coredns" in image)


def install():
    """There is one CoreDNS to be had, so the images of both versions hold the same program."""
    kubectl = kind.kubectl()
    with tempfile.TemporaryDirectory() as root:
        shutil.copy(long_downloads.coredns(), root)
        kind.load_image(root, [image_of(paths.OLD), image_of(paths.NEW)], 'ENTRYPOINT ["/coredns"]')
    kubectl("create", "configmap", "coredns", "--namespace=kube-system", f"--from-literal=Corefile={COREFILE}")
    kind.on(kind.MASTER, f"kubeadm init phase addon coredns {REPOSITORY} --kubernetes-version={paths.OLD}")
    with kind.kubeadm_configuration() as configuration:
        del configuration["dns"]["disabled"]  # the cluster was made without it, so an upgrade would pass it over
    kubectl("rollout", "status", "--namespace=kube-system", "deployment/coredns", "--timeout=180s")


def servers():
    return kind.kubectl().get("pods", "--namespace=kube-system", f"--selector={SERVERS}")["items"]


@contextlib.contextmanager
def logging_ready_servers(log):
    """Write their number to the file, at every change."""
    watcher = [sys.executable, "-m", workloads.__name__, "kube-system", SERVERS]
    with open(log, "w") as output, subprocess.Popen(watcher, stdout=output) as process:
        try:
            wait_until(log.read_text, "the first count of ready servers")
            yield
            assert process.poll() is None, "The watcher ended early."
        finally:
            process.terminate()


def start_clients():
    """A DaemonSet, so that no drain takes them."""
    kubectl = kind.kubectl()
    kubectl("create", "namespace", NAMESPACE)
    kubectl.apply(workloads.daemonset(NAMESPACE, "client", CLIENT))
    kubectl("rollout", "status", "--namespace", NAMESPACE, "daemonset/client", "--timeout=180s")


def lookups_until(moment):
    """Each node's lookups, once all have made one after that moment."""

    def read():
        found = {pod["spec"]["nodeName"]: _lookups(pod) for pod in workloads.pods(NAMESPACE, "client")}
        return all(log and log[-1].time > moment for log in found.values()) and found

    return wait_until(read, "a lookup on every node")


def _lookups(pod):
    lines = kind.kubectl()("logs", "--namespace", NAMESPACE, pod["metadata"]["name"]).splitlines()
    return [Lookup(int(time), answer) for time, _, answer in (line.partition(" ") for line in lines)]
