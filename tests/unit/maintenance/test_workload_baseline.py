import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._maintenance import readiness
from ansible_collections.upkeep.cluster.plugins.module_utils._maintenance.workloads.baseline import (
    ANNOTATION,
    Baseline,
    Before,
    read_baseline,
    renewed,
)
from support.upgrade.objects import WEB, node, workload_of

VERSION_1 = (
    '{"version": 1, "workloads": [{"api_version": "apps/v1", "kind": "Deployment", "name": "web", "namespace": "shop", '
    '"ready": 2, "unprotected": false}], "own_pods": {"kube-system/cni": true}}'
)


def annotated(text, **fields):
    stored = node("w1", **fields)
    stored["metadata"]["annotations"][ANNOTATION] = text
    return stored


def test_version_1_is_read_and_written():
    baseline = Baseline({WEB: Before(2)}, {"kube-system/cni": True})
    assert (read_baseline(annotated(VERSION_1)), baseline.text()) == (baseline, VERSION_1)


@pytest.mark.parametrize("text", ["", "[]", '{"version": 1}', VERSION_1.replace('"version": 1', '"version": 2')])
def test_another_format_is_refused_by_name(text):
    with pytest.raises(UpkeepError, match=f"{ANNOTATION} on Node w1 is not in format 1"):
        read_baseline(annotated(text))


def test_a_second_attempt_excuses_nothing_that_the_first_broke():
    first = Baseline({WEB: Before(2)}, {"a/cni": True, "a/logs": False})
    now = Baseline({WEB: Before(1, unprotected=True)}, {"a/cni": False, "a/logs": False})
    assert renewed(now, first, {}) == renewed(Baseline(), first, {}) == first


def test_a_later_node_excuses_nothing_that_an_earlier_one_had_ready():
    assert renewed(Baseline({WEB: Before(1)}), None, {WEB: Before(3)}).workloads == {WEB: Before(3)}


@pytest.mark.parametrize(
    ("replicas", "is_gone", "needed"), [(3, False, 3), (9, False, 3), (1, False, 1), (None, False, 3), (3, True, 0)]
)
def test_no_more_pods_are_needed_than_the_owner_still_wants(replicas, is_gone, needed):
    assert Before(3).needed(workload_of(replicas=replicas, is_gone=is_gone)) == needed


@pytest.mark.parametrize(
    ("fields", "starting", "is_owed"),
    [
        ({}, "w1", True),
        ({"node": {"finished": True}, "unschedulable": True}, "w2", True),
        ({"node": {}}, "w2", True),
        ({"node": {}}, "w1", False),
        ({"node": {"cordoned": True}, "unschedulable": True}, "w2", False),
    ],
)
def test_a_drain_waits_for_earlier_ones_unless_their_node_has_yet_to_come_back(fields, starting, is_owed):
    assert (WEB in readiness.owed([annotated(VERSION_1, **fields)], starting).workloads) == is_owed
