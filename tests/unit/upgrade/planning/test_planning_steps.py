import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.host import HostFacts
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.planning.steps import decide
from support.upgrade.objects import BOTH, NEW, OLD, cluster_of, host, node


def left(hosts, cluster, phases=BOTH):
    work = decide(hosts, cluster, phases, backup=True)
    return {steps.host.name: (steps.control_plane and steps.kubeadm[0], steps.node) for steps in work}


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


def test_a_floating_openshift_tag_follows_the_packages():
    master = HostFacts(
        "m", "m", "openshift3", ["masters"], "3.11.9", "cp:v3.11", {"openshift": "3.11.8"}, {"a": "cp:v3.11"}
    )
    assert master.control_plane_is_old
    master.installed["openshift"] = "3.11.9"
    assert not master.control_plane_is_old
