import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._pods import diagnosis
from ansible_collections.upkeep.cluster.plugins.module_utils._pods.pod import Event, Pod
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset import prepull

CRASHED = {"terminated": {"exitCode": 1, "reason": "Error"}}


def raw(*statuses, init=(), **status):
    named = [{"name": "agent", "image": "agent:2", **each} for each in statuses]
    inits = [{"name": "setup", **each} for each in init]
    return {
        "metadata": {"uid": "u", "name": "p"},
        "spec": {"nodeName": "n"},
        "status": {"containerStatuses": named, "initContainerStatuses": inits, **status},
    }


def waiting(reason, **more):
    return {"state": {"waiting": {"reason": reason, "message": "why"}}, **more}


def verdict(*timeline):
    history = diagnosis.History()
    for now, seen in timeline:
        if isinstance(seen, Event):
            history.hear(seen, now)
        else:
            pod = Pod.of(seen)
            history.see(pod, now)
    return diagnosis.verdict(pod, history, now, max_failures=2)


UNSCHEDULABLE = raw(conditions=[{"type": "PodScheduled", "reason": "Unschedulable", "message": "Insufficient cpu"}])
OOM = {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}
MOUNT = Event("u", "FailedMount", 'secret "tls" not found')
PULL, BACK_OFF, CREATING = (raw(waiting(each)) for each in ("ErrImagePull", "ImagePullBackOff", "ContainerCreating"))


@pytest.mark.parametrize(
    ("timeline", "expected"),
    [
        pytest.param([(0, CREATING), (999, CREATING)], None, id="a slow pull"),
        pytest.param([(0, raw({"state": CRASHED}))], None, id="one crash"),
        pytest.param(
            [(0, raw({"state": CRASHED, "restartCount": 1}))],
            'keeps crashing (container "agent", exit 1, 2 crashes)',
            id="the second crash, before any back-off",
        ),
        pytest.param(
            [(0, raw(waiting("CrashLoopBackOff", restartCount=1, lastState=OOM)))],
            'keeps crashing (container "agent", exit 137, OOMKilled, 2 crashes, CrashLoopBackOff)',
            id="out of memory",
        ),
        pytest.param(
            [(0, raw(init=[{"state": {"terminated": {"exitCode": 0}}, "restartCount": 1}]))],
            None,
            id="an init container that worked at its second try",
        ),
        pytest.param(
            [(0, raw(waiting("InvalidImageName")))], "cannot pull image agent:2 (InvalidImageName: why)", id="hopeless"
        ),
        pytest.param([(0, PULL), (1, BACK_OFF), (2, PULL)], None, id="one pull, reported twice"),
        pytest.param(
            [(0, PULL), (1, BACK_OFF), (14, PULL)], "cannot pull image agent:2 (ErrImagePull: why)", id="two pulls"
        ),
        pytest.param(
            [(0, BACK_OFF), (14, Event("u", "Failed", "Failed to pull image: denied", 2))],
            "cannot pull image agent:2 (ImagePullBackOff: Failed to pull image: denied)",
            id="a second pull that only an event shows",
        ),
        pytest.param([(0, UNSCHEDULABLE), (5, UNSCHEDULABLE)], None, id="briefly unschedulable"),
        pytest.param(
            [(0, UNSCHEDULABLE), (12, UNSCHEDULABLE)],
            "cannot be scheduled (Unschedulable: Insufficient cpu)",
            id="unschedulable",
        ),
        pytest.param([(0, CREATING), (1, MOUNT), (60, CREATING)], None, id="a mount that failed once"),
        pytest.param(
            [(0, CREATING), (1, MOUNT), (16, MOUNT)],
            'cannot mount a volume (FailedMount: secret "tls" not found)',
            id="a mount that keeps failing",
        ),
    ],
)
def test_verdict(timeline, expected):
    assert verdict(*timeline) == expected


def test_an_unscheduled_pod_belongs_to_the_node_in_its_affinity():
    terms = [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n7"]}]}]
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}
    assert Pod.of({**UNSCHEDULABLE, "spec": {"affinity": affinity}}).node == "n7"


@pytest.mark.parametrize(
    ("statuses", "pulled"),
    [
        ([], False),
        ([waiting("ContainerCreating")], False),
        ([waiting("RunContainerError")], True),
        ([{"state": CRASHED, "restartCount": 3}], True),
        ([{"state": CRASHED, "restartCount": 3}, waiting("ErrImagePull")], False),
    ],
)
def test_a_prepull_is_done_when_every_image_is_there_and_never_crashes(statuses, pulled):
    pod = prepull.as_pull(raw(*statuses))
    assert (pod.ready, pod.crashes) == (pulled, 0)
