"""One upgrade that takes etcd to its next minor, moves and replaces CoreDNS, and gets its packages from dnf."""

import json
import os
import time
from itertools import pairwise
from typing import NamedTuple

import pytest

from support.paths import NEW, OLD
from support.playbook import run_playbook
from support.upgrade import coredns, etcd, rpms
from support.upgrade import kind as cluster
from support.upgrade.kind import MASTER, WORKER, WORKER2

NODES = [MASTER, WORKER, WORKER2]
KEY = "/upkeep.test/keepsake"


class Upgrade(NamedTuple):
    arguments: list
    started: float
    ended: float
    ready_servers: list
    new_etcd: str
    keepsake: dict


def read_keepsake():
    """With its revisions, and the identity of the etcd cluster, which a restore or a new etcd would change."""
    answer = json.loads(etcd.etcdctl("get", KEY, "--write-out=json"))
    return {"cluster": answer["header"]["cluster_id"], "member": answer["header"]["member_id"], "kvs": answer["kvs"]}


@pytest.fixture(scope="module")
def upgrade(kind, tmp_path_factory):
    cluster.stage_new_version()
    coredns.install()
    coredns.start_clients()
    rpms.put_nodes_under_dnf()
    cluster.on(WORKER, f"dnf -q versionlock add {rpms.NAMES}")
    for node in (MASTER, WORKER):
        rpms.add_dead_repository(node)

    assert etcd.versions()["etcdcluster"] == "3.4.0"
    etcd.etcdctl("put", KEY, "written by 3.4")
    keepsake, new_etcd = read_keepsake(), etcd.ask_for_new()

    variables = {
        "upkeep_kubernetes_version": NEW,
        "upkeep_kubeadm_args": "--patches=/kind/patches",
        "recycler_image": "upkeep.test/busybox:1",
    }
    arguments = ["-i", os.environ["UPKEEP_TEST_INVENTORY"], "-e", json.dumps(variables)]
    logs = tmp_path_factory.mktemp("upgrade")
    with coredns.logging_ready_servers(logs / "ready.log"):
        started = time.time()
        run = run_playbook("upkeep.cluster.upgrade", *arguments, timeout=1800)
        (logs / "upgrade.log").write_text(run.output)
        run.succeeded()
    ready_servers = [int(line) for line in (logs / "ready.log").read_text().split()]
    return Upgrade(arguments, started, time.time(), ready_servers, new_etcd, keepsake)


def test_every_process_is_new(upgrade):
    cluster.assert_upgraded([MASTER], [WORKER, WORKER2])
    assert cluster.cordoned() == set()


def test_etcd_runs_its_next_minor_on_the_same_data(upgrade):
    assert etcd.versions() == {"etcdserver": upgrade.new_etcd, "etcdcluster": "3.5.0"}
    assert read_keepsake() == upgrade.keepsake


def test_kubeadm_replaced_coredns(upgrade):
    assert coredns.image_of(OLD) != coredns.image_of(NEW)
    assert [pod["spec"]["containers"][0]["image"] for pod in coredns.servers()] == [coredns.image_of(NEW)] * 2


def test_coredns_always_had_a_ready_pod(upgrade):
    """It has no disruption budget. Lookups alone can miss this, as an evicted server answers for 5 s more."""
    counts = upgrade.ready_servers
    assert (counts[0], min(counts), counts[-1]) == (2, 1, 2)


@pytest.mark.parametrize("node", NODES)
def test_every_lookup_was_answered(upgrade, kind, node):
    address = kind.get("service/kubernetes")["spec"]["clusterIP"]
    right = f"Name: kubernetes.default.svc.cluster.local Address: {address}"
    log = coredns.lookups_until(upgrade.ended)[node]

    assert [each for each in log if each.time >= upgrade.started and each.answer != right] == []
    # A client that did not run would see no failure either.
    assert log[0].time < upgrade.started
    assert max(later.time - earlier.time for earlier, later in pairwise(log)) < 30


@pytest.mark.parametrize("node", NODES)
def test_packages_came_from_the_new_repository_and_stay_excluded(upgrade, node):
    assert cluster.on(node, f"cat {rpms.REPO_FILE}") == rpms.repo_file(NEW)
    assert cluster.on(node, f"rpm -q --queryformat '%{{version}} ' {rpms.NAMES}").split() == [NEW] * 3
    assert cluster.on(node, f"rpm --verify {rpms.NAMES}") == ""


def test_version_locks_moved_to_the_new_version(upgrade):
    def locks(node):
        listing = cluster.on(node, "dnf -q --disablerepo='*' versionlock list")
        return sorted(line.rpartition("-")[0] for line in listing.split())

    assert locks(WORKER) == [f"{name}-0:{NEW}" for name in sorted(rpms.PROGRAMS)]
    assert locks(WORKER2) == []


def test_a_second_run_changes_nothing(upgrade):
    assert run_playbook("upkeep.cluster.upgrade", *upgrade.arguments).succeeded().changed == []
