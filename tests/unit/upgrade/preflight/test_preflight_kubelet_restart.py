from dataclasses import replace

import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.planning.way import plan_way
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight import kubelet_restart
from support.upgrade.objects import BOTH, cluster_of, host, pod, replica


@pytest.mark.parametrize(
    ("versions", "has_endpoint", "restarted"),
    [
        (["1.32.3", "1.33.4"], True, ["m1", "m2"]),
        (["1.31.4", "1.32.3", "1.33.4", "1.34.3"], True, ["m1", "m2"]),
        (["1.32.3", "1.33.4"], False, []),
        (["1.31.4", "1.32.3"], True, []),
        (["1.33.1", "1.33.4"], True, []),
        (["1.33.4", "1.34.3"], True, []),
    ],
)
def test_only_the_step_to_1_33_restarts_a_kubelet_before_its_drain(versions, has_endpoint, restarted):
    first, *via, target = versions
    hosts = [replace(host(name, first, target=target), via=via) for name in ("m1", "m2", "w1")]
    way = plan_way(hosts, replace(cluster_of(hosts, stored=first), has_endpoint=has_endpoint), BOTH, True)
    assert [master.name for master in kubelet_restart.masters_restarted(way)] == restarted


def test_the_warning_names_the_ready_pods_that_have_a_probe():
    def probed(name, probe, **options):
        return replica(name, "m1", spec={"containers": [{}, {probe: {}}]}, **options)

    unaffected = [pod("plain", "m1"), probed("live", "livenessProbe"), probed("down", "readinessProbe", ready="False")]
    assert not list(kubelet_restart.check_pods(host("m1"), unaffected))
    pods = [*unaffected, probed("dns", "readinessProbe"), probed("web", "startupProbe")]
    (finding,) = kubelet_restart.check_pods(host("m1"), pods)
    assert "budget: kube-system/dns, kube-system/web. " in finding.message
    assert (finding.host, finding.blocks) == ("m1", False)
