"""What is left to do, in which order, and what forbids it."""

import json
import random

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.objects import merge_patch
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.cluster import Cluster
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.host import Host
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.node import drain, marks
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.node import verify as arrival
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.planning import plays as plan
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.planning.steps import decide
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.pods import CONTROL_PLANE
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight import cluster_checks
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight.skew import check_skew

OLD, NEW = "1.33.4", "1.34.3"
BOTH = ("control_plane", "nodes")


def host(name, version=OLD, control_plane=None, target=NEW):
    roles = ["masters", "nodes"] if name.startswith("m") else ["nodes"]
    images = {"kube-apiserver.yaml": f"r.test:5000/api:v{control_plane or version}"} if "masters" in roles else {}
    return Host(name, name, "kubeadm", roles, target, None, {"kubelet": version}, images, "apt")


def node(name, version=OLD, ready="True", unschedulable=False, **stored):
    annotations = {
        marks.ANNOTATIONS[step]: json.dumps({"version": 1, "target": NEW, **mark}) for step, mark in stored.items()
    }
    conditions = [{"type": "Ready", "status": ready, "lastHeartbeatTime": "1970-01-01T00:01:40Z"}]
    return {
        "metadata": {"name": name, "annotations": annotations, "resourceVersion": "1"},
        "spec": {"unschedulable": unschedulable},
        "status": {"nodeInfo": {"kubeletVersion": f"v{version}"}, "conditions": conditions},
    }


def pod(name, on, image="app:1", ready="True", owner=None, **metadata):
    owners = [{"kind": "DaemonSet", "name": owner, "controller": True}] if owner else []
    return {
        "metadata": {"name": name, "namespace": "kube-system", "labels": {"component": name}, "ownerReferences": owners}
        | metadata,
        "spec": {"nodeName": on, "containers": [{"image": image}]},
        "status": {"conditions": [{"type": "Ready", "status": ready}]},
    }


def cluster_of(hosts, *nodes, stored=OLD):
    known = {each.name: node(each.name, each.version) for each in hosts}
    known |= {each["metadata"]["name"]: each for each in nodes}
    pods = [pod("kube-apiserver", each.name, image) for each in hosts for image in each.control_plane.values()]
    return Cluster(nodes=known, static_pods=pods, kubeadm_version=stored)


def left(hosts, cluster, phases=BOTH):
    work = decide(hosts, cluster, phases, backup=True)
    return {steps.host.name: (steps.control_plane and steps.kubeadm[0], steps.node) for steps in work}


def blocking(findings):
    return " ".join(finding.message for finding in findings if finding.blocks)


def test_only_the_first_master_applies():
    hosts = [host("m1"), host("m2"), host("w1")]
    assert left(hosts, cluster_of(hosts)) == {
        "m1": ("apply", "upgrade"),
        "m2": ("node", "upgrade"),
        "w1": (None, "upgrade"),
    }


def test_finished_hosts_are_left_alone():
    hosts = [host("m1", control_plane=NEW), host("m2"), host("w1", NEW)]
    expected = {"m1": (None, "upgrade"), "m2": ("node", "upgrade"), "w1": (None, None)}
    assert left(hosts, cluster_of(hosts, stored=NEW)) == expected


@pytest.mark.parametrize(("marked", "stored"), [({"control_plane": {}}, NEW), ({}, OLD)])
def test_an_apply_that_was_cut_off_runs_again(marked, stored):
    hosts = [host("m1", control_plane=NEW)]
    assert left(hosts, cluster_of(hosts, node("m1", **marked), stored=stored))["m1"][0] == "apply"


@pytest.mark.parametrize(
    ("reported", "marked", "step", "programs"),
    [
        (OLD, {}, "upgrade", True),
        (NEW, {"node": {"cordoned": True}}, "upgrade", False),
        (NEW, {"node": {"finished": True}}, "post_hook", False),
        (NEW, {}, None, False),
    ],
    ids=["not restarted", "not uncordoned", "post hook left", "finished"],
)
def test_a_node_with_the_new_programs_goes_on_where_it_stopped(reported, marked, step, programs):
    hosts = [host("w1", NEW)]
    (steps,) = decide(hosts, cluster_of(hosts, node("w1", reported, **marked)), BOTH, backup=True)
    assert (steps.node, steps.programs, steps.backup) == (step, programs, False)


def test_without_a_target_not_even_a_stale_drain_only_pod_drains():
    stale = {"namespace": "n", "name": "cni", "drain_only": True, "nodes": [{"node": "w1", "state": "stale"}]}
    for target, expected in ((None, "w1: stays at 1.33.4"), (OLD, "w1: drain; replace the pod of n/cni")):
        hosts = [host("w1", target=target)]
        work = decide(hosts, cluster_of(hosts), BOTH, backup=True)
        plan.add_stale_pods(work, [stale, {**stale, "name": "logs", "drain_only": False}])
        assert plan.describe(work[0]) == expected


def test_a_floating_openshift_tag_follows_the_packages():
    master = Host("m", "m", "openshift3", ["masters"], "3.11.9", "cp:v3.11", {"openshift": "3.11.8"}, {"a": "cp:v3.11"})
    assert master.control_plane_is_old
    master.installed["openshift"] = "3.11.9"
    assert not master.control_plane_is_old


@pytest.mark.parametrize(
    ("control_plane", "kubelet", "target", "message"),
    [
        ("1.33.4", "1.33.4", "1.33.10", ""),
        ("1.33.4", "1.31.0", "1.34.0", ""),
        ("1.33.4", "1.30.9", "1.34.0", "too old"),
        ("1.26.0", "1.24.0", "1.27.0", "too old"),
        ("1.33.4", "1.33.4", "1.35.0", "Upgrade to 1.34 first"),
        ("1.33.10", "1.33.4", "1.33.9", "downgrade"),
        ("1.33.4", "1.33.9", "1.33.5", "downgrade"),
    ],
)
def test_version_skew(control_plane, kubelet, target, message):
    hosts = [host("m1", control_plane, target=target), host("w1", kubelet, target=target)]
    cluster = cluster_of(hosts)
    found = blocking(check_skew(decide(hosts, cluster, BOTH, True), cluster))
    assert message in found if message else found == ""


@pytest.mark.parametrize("seed", range(200))
def test_no_limit_or_phase_lets_a_kubelet_pass_a_control_plane(seed):
    rng = random.Random(seed)
    everyone = [host(f"m{number}", control_plane=rng.choice([OLD, NEW])) for number in range(3)] + [host("w1")]
    cluster = cluster_of(everyone, stored=rng.choice([OLD, NEW]))
    work = decide(rng.sample(everyone, rng.randint(1, 4)), cluster, rng.sample(BOTH, rng.randint(1, 2)), True)
    still_old = {each.name for each in everyone if each.control_plane_is_old}
    still_old -= {steps.host.name for steps in work if steps.control_plane}
    assert bool(blocking(check_skew(work, cluster))) == bool(still_old and any(steps.node for steps in work))
    assert not (still_old and any(steps.node for steps in work if steps.host.is_master))
    assert sum(steps.kubeadm[0] == "apply" for steps in work) <= 1


@pytest.mark.parametrize("by_admin", [False, True])
@pytest.mark.parametrize("story", ["start", "start start", "start fail start", "start fail start start"])
def test_a_node_ends_as_the_admin_left_it(by_admin, story):
    state = node("w1", unschedulable=by_admin)
    for event in story.split():
        patch = marks.start(state, "node", NEW) if event == "start" else marks.end(state, "node", marks.Mark(NEW))
        state = merge_patch(state, patch)
        assert state["spec"]["unschedulable"] == (by_admin or event == "start")
    state = merge_patch(state, marks.end(state, "node", None))
    assert (state["spec"]["unschedulable"], state["metadata"]["annotations"]) == (by_admin, {})


def test_openshift_schedulable_false_keeps_the_cordon():
    assert marks.end(node("w1", unschedulable=True, node={"cordoned": True}), "node", None, False)["spec"] == {}


def test_a_mark_of_another_format_is_refused():
    with pytest.raises(UpkeepError, match="not in format 1"):
        marks.read_mark(node("w1", node={"version": 2}), "node")


def test_an_unready_node_blocks_unless_our_own_upgrade_left_it_so():
    hosts = [host("w1")]
    for marked, blocks in (({}, True), ({"node": {}}, False)):
        cluster = cluster_of(hosts, node("w1", ready="Unknown", **marked), node("other", ready="False"))
        found = list(cluster_checks.check_nodes(decide(hosts, cluster, BOTH, True), cluster))
        assert [(each.host, each.blocks) for each in found] == [("w1", blocks), ("other", False)]


def budget(name, healthy=2):
    status = {"currentHealthy": healthy, "desiredHealthy": 2, "expectedPods": 2}
    return {"metadata": {"namespace": "kube-system", "name": name}, "spec": {"selector": {}}, "status": status}


@pytest.mark.parametrize(
    ("on", "healthy", "interrupted", "blocks"),
    [
        ("w1", 2, False, True),
        ("w1", 2, True, True),
        ("w1", 1, False, True),
        ("w1", 1, True, False),
        ("w9", 2, False, False),
    ],
)
def test_a_budget_blocks_only_a_drain_that_cannot_succeed(on, healthy, interrupted, blocks):
    hosts = [host("w1")]
    hosts[0].interrupted = interrupted
    cluster = cluster_of(hosts)
    cluster.blocking_budgets = [(budget("web", healthy), {on})]
    assert bool(blocking(cluster_checks.check_budgets(decide(hosts, cluster, BOTH, True), cluster))) == blocks


def test_a_sick_etcd_member_blocks_and_a_controller_that_will_be_mended_does_not():
    pods = [pod("etcd", "m1", ready="False"), pod("kube-controller-manager", "m1", ready="False")]
    found = cluster_checks.check_control_plane(Cluster({}, static_pods=pods), "kubeadm", mended=["m1"])
    assert [(each.check, each.blocks) for each in found] == [("etcd_health", True), ("control_plane_health", False)]


def test_a_drain_is_always_bounded_and_says_what_held_it():
    assert "--timeout=1s" in drain.drain_command("kubeadm", "w1", 0.2)
    pods = [pod("web", "w1"), pod("cni", "w1", owner="cni"), pod("db", "w1", deletionTimestamp="t", finalizers=["x/y"])]
    assert drain.obstacles(pods, [budget("all")]) == [
        "pod kube-system/web is held by PodDisruptionBudget kube-system/all (2 healthy, 2 needed)",
        "pod kube-system/db waits for the finalizer x/y",
    ]


def test_a_control_plane_has_arrived_only_when_every_part_is_new_and_ready():
    api, controllers, scheduler = (pod(name, "m1", f"{name}:v{NEW}") for name in CONTROL_PLANE["kubeadm"])
    assert list(arrival.control_plane(host("m1"), [api, controllers, scheduler])) == []
    crashing, old = pod("kube-controller-manager", "m1", f"c:v{NEW}", "False"), pod("kube-apiserver", "m1", f"a:v{OLD}")
    assert list(arrival.control_plane(host("m1"), [old, crashing])) == [
        "kube-apiserver on m1 runs a:v1.33.4",
        "kube-scheduler has no pod on m1",
        "kube-controller-manager on m1 is unhealthy (not ready)",
    ]


def test_a_ready_status_from_before_the_restart_does_not_count():
    assert list(arrival.kubelet(host("w1"), node("w1"))) == ["w1 reports kubelet v1.33.4"]
    assert list(arrival.kubelet(host("w1"), node("w1", NEW), since=101)) == ["w1 has sent no status since its restart"]
    assert list(arrival.kubelet(host("w1"), node("w1", NEW), since=100)) == []


@pytest.mark.parametrize(
    ("starts", "after", "restarted"),
    [
        ([101, 101], 100, True),
        ([101, 100], 100, False),
        ([101, None], 100, False),
        ([101, 101], 0, False),  # the kubelet's restart was not seen
        ([], 100, False),
    ],
)
def test_a_control_plane_has_restarted_only_when_every_container_is_younger_than_the_kubelet(starts, after, restarted):
    pods = [pod("agent", "m1", "agent:1", owner="agent")]
    for name, start in zip(("kube-apiserver", "etcd"), starts, strict=False):
        state = {"running": {"startedAt": f"1970-01-01T00:01:{start - 60}Z"}} if start else {"waiting": {}}
        pods.append(pod(name, "m1", name) | {"status": {"containerStatuses": [{"state": state}]}})
    assert arrival.control_plane_restarted(host("m1"), pods, after) is restarted


def test_kube_proxy_is_judged_by_its_pods_on_live_nodes():
    daemonset = {"spec": {"template": pod("", "", f"proxy:v{NEW}")}}
    pods = [pod("p", name, f"proxy:v{OLD}", owner="kube-proxy") for name in ("w1", "dead")]
    assert list(arrival.kube_proxy(daemonset, pods, {"w1"}, NEW)) == ["kube-proxy on w1 runs proxy:v1.33.4"]
    assert arrival.skips_kube_proxy(["--skip-phases=addon/coredns,addon/kube-proxy"])
    assert not arrival.skips_kube_proxy(["--skip-phases", "addon/coredns"])
