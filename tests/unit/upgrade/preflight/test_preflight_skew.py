import random

import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.planning.steps import decide
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.preflight.skew import check_skew
from support.upgrade.objects import BOTH, NEW, OLD, blocking, cluster_of, host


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
