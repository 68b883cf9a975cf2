import json
from dataclasses import asdict

from ansible_collections.upkeep.cluster.plugins.plugin_utils._inventory.settings import Settings
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.planning import plays
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.planning.steps import decide
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.state import UpgradePlan
from support.upgrade.objects import BOTH, NEW, OLD, cluster_of, host


def test_without_a_target_not_even_a_stale_drain_only_pod_drains():
    stale = {"namespace": "n", "name": "cni", "drain_only": True, "nodes": [{"node": "w1", "state": "stale"}]}
    for target, expected in ((None, "w1: stays at 1.33.4"), (OLD, "w1: drain; replace the pod of n/cni")):
        hosts = [host("w1", target=target)]
        work = decide(hosts, cluster_of(hosts), BOTH, backup=True)
        plays.add_stale_pods(work, [stale, {**stale, "name": "logs", "drain_only": False}])
        assert plays.describe(work[0]) == expected


def test_planning_again_forgets_a_pod_that_is_no_longer_stale():
    stale = {"namespace": "n", "name": "cni", "drain_only": True, "nodes": [{"node": "w1", "state": "stale"}]}
    hosts = [host("w1", NEW)]
    work = decide(hosts, cluster_of(hosts), BOTH, backup=True)
    first = plays.complete(work, [stale], plays.first_plays(work, BOTH, Settings(), is_whole=True), check_mode=False)
    assert first.plays.workers == ["w1"]

    travelled = UpgradePlan.of(json.loads(json.dumps(asdict(first))) | {"changed": False})
    assert travelled == first
    again = plays.complete(list(travelled.steps.values()), [], travelled.plays, check_mode=False)
    assert (again.plays.workers, again.steps["w1"].tasks) == ([], [])
