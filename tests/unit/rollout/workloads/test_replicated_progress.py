"""When a Deployment or a StatefulSet is done, when it has failed, and which pod must go."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.upkeep.cluster.plugins.module_utils._kube.objects import Ref, merge_patch
from ansible_collections.upkeep.cluster.plugins.module_utils._pods.pod import Crash, Event, Pod, Symptom
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.options import Pace
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.kinds import replicated_kind
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.replicated.progress import Progress
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.replicated.snapshot import Snapshot
from support.rollout.releases import statefulset

PACE = Pace(soak=2, wait_timeout=30)
CRASHING = {"ready": False, "crash": Crash("main", 2, "exit 1"), "symptom": Symptom("CrashLoopBackOff")}
UNSCHEDULABLE = {"ready": False, "symptom": Symptom("Unschedulable", "no room")}


def pod(ordinal, revision="new", **fields):
    return Pod(f"{revision}-{ordinal}", f"store-{ordinal}", "node", revision, **fields)


def seen(*pods, observed=2, **spec):
    known = {"metadata": {"namespace": "ns", "uid": "uid", "generation": 2}}
    live = merge_patch(
        statefulset(spec=spec), known | {"status": {"observedGeneration": observed, "updateRevision": "new"}}
    )
    return Snapshot(replicated_kind(Ref.of(live)), live, pods)


def begun(*pods, **options):
    progress = Progress(PACE, (), **options)
    progress.begin(seen(*pods), 0)
    return progress


def test_it_is_done_only_after_the_soak():
    progress = begun()
    for now, is_done in ((10, False), (11.9, False), (12, True)):
        progress.step(seen(pod(0), pod(1)), now)
        assert (progress.is_done, progress.trouble) == (is_done, None)


@pytest.mark.parametrize("lapse", [{"restarts": 1}, {"ready": False}])
def test_a_lapse_during_the_soak_is_a_failure(lapse):
    progress = begun()
    progress.step(seen(pod(0), pod(1)), 0)
    progress.step(seen(pod(0), pod(1, **lapse)), 1)
    assert "store-1 did not last through the soak" in progress.trouble.cause


def test_a_status_that_describes_the_last_template_proves_nothing():
    progress = begun()
    assert progress.step(seen(pod(0), pod(1, **CRASHING), observed=1), 1) is None
    assert (progress.trouble, progress.is_done) == (None, False)


def test_a_pod_that_was_backing_off_before_gets_one_successor():
    progress = begun(pod(0), pod(1, **CRASHING))
    assert progress.step(seen(pod(0), pod(1, **CRASHING)), 1).name == "store-1"
    assert progress.step(seen(pod(0), pod(1, **CRASHING)._replace(uid="successor")), 2) is None
    assert "keeps crashing" in progress.trouble.cause


def test_until_the_daemonsets_run_only_a_missing_image_is_a_failure():
    progress = Progress(PACE, ())
    for now in (0, 1000):
        progress.step(seen(pod(0, **UNSCHEDULABLE), pod(1, **CRASHING)), now)
    assert progress.trouble is None
    progress.step(seen(pod(0, ready=False, symptom=Symptom("InvalidImageName"))), 1001)
    assert "cannot pull image" in progress.trouble.cause


@pytest.mark.parametrize(("awaits_node", "fails_at"), [(False, 12), (True, 30)])
def test_an_unschedulable_pod_is_waited_for_only_if_a_node_is_coming(awaits_node, fails_at):
    progress = begun()
    progress.troubles.awaiting_nodes |= {"new-0"} if awaits_node else set()
    for now in (0, fails_at - 0.1, fails_at):
        assert progress.trouble is None
        progress.step(seen(pod(0, **UNSCHEDULABLE)), now)
    assert "no room" in progress.trouble.cause


def test_a_refused_pod_is_named_after_the_patience():
    progress = begun()
    progress.step(seen(), 0)
    progress.troubles.hear(Event("uid", "FailedCreate", "exceeded quota"), 1)
    progress.step(seen(), 13)
    assert "exceeded quota" in progress.trouble.cause


def test_pods_that_come_and_go_are_no_progress():
    progress = begun()
    for now in range(32):
        progress.step(seen(pod(0, ready=now % 2 == 1)), now)
    assert "no progress for 30 s" in progress.trouble.cause


STATES = st.sampled_from([{}, {"ready": False}, {"grace": 1}, {"stale_config": True}])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(["old", "new"]), STATES), max_size=3),
    st.sampled_from(["OnDelete", "RollingUpdate"]),
)
def test_a_ready_pod_goes_only_if_all_are_ready_and_done_means_all_are_new(states, strategy):
    pods = [pod(ordinal, revision, **fields) for ordinal, (revision, fields) in enumerate(states)]
    snapshot, progress = seen(*pods, replicas=3, updateStrategy={"type": strategy}), begun()
    to_delete = progress.step(snapshot, 0)
    progress.step(snapshot, 5)
    if to_delete and to_delete.ready:
        assert [each.ready and each.grace is None for each in pods] == [True] * 3
    assert progress.is_done == (states == [("new", {})] * 3)
