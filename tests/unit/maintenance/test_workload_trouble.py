import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._maintenance.workloads.trouble import (
    Trouble,
    Troubles,
    final_ones,
)
from support.upgrade.objects import WEB, replica, workload_of

NO_CONFIG = {"reason": "CreateContainerConfigError", "message": 'configmap "gone" not found'}


def waiting(name, state):
    pod = replica(name, "w2", "False")
    pod["status"]["containerStatuses"] = [{"name": "main", "state": {"waiting": state}}]
    return pod


def unschedulable(name):
    pod = replica(name, "", "False")
    pod["status"]["conditions"] += [{"type": "PodScheduled", "reason": "Unschedulable", "message": "no room"}]
    return pod


def warning(subject, reason, message, times=1):
    involved = {"uid": subject, "name": subject}
    return {
        "metadata": {"uid": reason},
        "involvedObject": involved,
        "reason": reason,
        "message": message,
        "count": times,
    }


def after_a_minute(workload, needed, *warnings):
    troubles = Troubles()
    troubles.of(workload, needed, warnings, 0)
    return troubles.of(workload, needed, [each | {"count": 2} for each in warnings], 60)


@pytest.mark.parametrize(
    ("pods", "warnings", "text", "is_final"),
    [
        (
            [waiting("b", NO_CONFIG)],
            [],
            'pod b on w2 cannot start (CreateContainerConfigError: configmap "gone" not found)',
            True,
        ),
        ([unschedulable("b")], [], "pod b cannot be scheduled (Unschedulable: no room)", False),
        (
            [replica("b", "w2", "False")],
            [warning("b", "FailedMount", "no secret")],
            "pod b on w2 cannot mount a volume (FailedMount: no secret)",
            True,
        ),
        (
            [replica("b", "w2", "False")],
            [warning("b", "FailedAttachVolume", "in use")],
            "pod b on w2 is not ready (FailedAttachVolume: in use)",
            False,
        ),
        (
            [replica("b", "w2", "False")],
            [warning("b", "Unhealthy", "Readiness probe failed: hunter2")],
            "pod b on w2 is not ready (Unhealthy: Readiness probe failed: [its output is left out])",
            False,
        ),
        ([], [warning("web-5d4f", "FailedCreate", "exceeded quota")], "a pod cannot be made (exceeded quota)", False),
    ],
)
def test_the_cause_is_named_and_only_what_will_not_pass_is_final(pods, warnings, text, is_final):
    assert after_a_minute(workload_of(replica("a", "w1"), *pods), 2, *warnings)[:2] == (text, is_final)


def test_a_pod_that_was_broken_before_does_not_condemn_one_that_is_starting():
    workload = workload_of(replica("a", "w1"), waiting("b", NO_CONFIG), replica("c", "w2", "False"), replicas=3)
    assert not after_a_minute(workload, 2).is_final


def test_crashes_are_not_final_while_another_workload_is_starting():
    crashing, database = Trouble("", is_final=True, crashes=True), WEB._replace(name="db")
    assert final_ones({WEB: crashing, database: Trouble("")}) == []
    assert final_ones({WEB: crashing}) == [WEB]
