import random

import pytest
from ansible.utils.helpers import pct_to_int

from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.planning.batches import batch_sizes, split
from ansible_collections.upkeep.cluster.plugins.plugin_utils._upgrade.planning.stop_at import (
    Start,
    expected_seconds,
    startup_seconds,
)
from support.upgrade.objects import replica


def test_percentages_are_read_as_ansible_reads_them():
    for hosts in range(1, 120):
        serial = [f"{percent}%" for percent in range(1, 101)]
        assert batch_sizes(serial, hosts) == [pct_to_int(each, hosts) for each in serial]


@pytest.mark.parametrize("seed", range(50))
def test_no_batch_is_too_large_or_holds_every_place_of_a_workload(seed):
    chance = random.Random(seed)
    hosts = {f"host{number}": f"node{number}" for number in range(chance.randint(3, 12))}
    sizes = [chance.randint(1, 6) for _ in range(chance.randint(1, 3))]
    apart = [frozenset(chance.sample(list(hosts.values()), chance.randint(2, 3))) for _ in range(chance.randint(0, 4))]

    batches = split(hosts, sizes, apart)

    assert [host for batch in batches for host in batch] == list(hosts)
    limits = (sizes + sizes[-1:] * len(hosts))[: len(batches)]
    assert all(len(batch) <= limit for batch, limit in zip(batches, limits, strict=True))
    assert not any(places <= {hosts[host] for host in batch} for places in apart for batch in batches)
    assert apart or [len(batch) for batch in batches[:-1]] == limits[:-1]


@pytest.mark.parametrize(
    ("starts", "seconds"),
    [
        ([(0, "node")], 0),
        ([(0, "control plane"), (200, "node")], 200),
        ([(0, "control plane"), (200, "node"), (290, "node"), (330, "node")], 90),
        ([(0, "node", 50), (80, "node", 120)], 150),
    ],
)
def test_a_batch_is_expected_to_take_as_long_as_the_longest_like_it(starts, seconds):
    assert expected_seconds([Start(*start) for start in starts]) == seconds


@pytest.mark.parametrize(
    ("ready_at", "delay", "seconds"), [("00:01:30", 0, 90), ("09:00:00", 20, 20), ("00:00:00", 0, 0)]
)
def test_a_pod_that_was_unready_long_after_its_start_goes_by_its_probe(ready_at, delay, seconds):
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "controller": True}
    pod = replica(
        "a", "w1", spec={"containers": [{"readinessProbe": {"initialDelaySeconds": delay}}]}, ownerReferences=[owner]
    )
    pod["status"]["startTime"] = "2027-01-01T00:00:00Z"
    pod["status"]["conditions"][0]["lastTransitionTime"] = f"2027-01-01T{ready_at}Z"
    assert startup_seconds([pod], 300) == seconds
