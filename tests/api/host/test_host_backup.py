"""The backup's scripts, with the real tar."""

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.plugin_utils._host.shell import Command, run_to_its_end

ARCHIVE = "/backup/configuration.tar.gz"
# tar calls gzip, so this one makes the log grow while tar is in the middle of it.
GZIP = '#!/bin/sh\n{ head -c 100000; echo event >>/etc/kubernetes/audit.log; cat; } | /usr/bin/gzip.real "$@"\n'


def finish(host, *paths):
    run_to_its_end(host, Command(["/backup.partial", "", *paths], "etcd_backup/finish.sh"), "m1")


@pytest.fixture(autouse=True)
def master(host):
    host.write("/etc/kubernetes/admin.conf", "admin")
    host("head -c 4000000 /dev/urandom >/etc/kubernetes/audit.log; mkdir /backup.partial")


def test_a_log_that_grows_does_not_stop_the_backup(host):
    host("mv /usr/bin/gzip /usr/bin/gzip.real")
    host.write("/usr/bin/gzip", GZIP, "755")
    assert "file changed as we read it" in host("! tar -czf /tmp/plain.tar.gz /etc/kubernetes 2>&1")
    host.write("/opt/kubelet config.yaml", "kubelet")

    finish(host, "/opt/kubelet config.yaml", "/absent")

    assert host(f"tar -xzOf {ARCHIVE} etc/kubernetes/admin.conf 'opt/kubelet config.yaml'") == "adminkubelet"
    assert host("ls /backup") == "configuration.tar.gz\n"


def test_a_full_disk_does(host):
    host("mount -t tmpfs -o size=1m tmpfs /backup.partial")

    with pytest.raises(UpkeepError, match="No space left on device"):
        finish(host)


@pytest.mark.parametrize(
    ("etcdutl", "cause"),
    [(None, "needs etcdutl"), ('[ "$1" = version ] || { echo "snapshot is corrupt"; exit 1; }', "snapshot is corrupt")],
)
def test_the_snapshot_of_etcd_3_6_counts_only_if_etcdutl_reads_it(host, etcdutl, cause):
    # No etcd 3.6 is on offer. This one also succeeds with a command that it lacks.
    host.write("/usr/bin/etcdctl", '#!/bin/sh\necho "etcdctl version: 3.6.5"\n', "755")
    host.write("/etc/kubernetes/manifests/kube-apiserver.yaml", "    - --etcd-servers=https://127.0.0.1:2379\n")
    if etcdutl:
        host.write("/usr/bin/etcdutl", f"#!/bin/sh\n{etcdutl}\n", "755")
    command = Command(["/backup.partial/etcd.db", "m1", "/etc/kubernetes/manifests"], "etcd_backup/kubeadm_snapshot.sh")

    with pytest.raises(UpkeepError, match=cause):
        run_to_its_end(host, command, "m1")
