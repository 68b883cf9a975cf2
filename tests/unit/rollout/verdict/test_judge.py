"""The verdict follows from the last read, whatever the run saw on the way."""

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._kube.objects import Ref, merge_patch
from ansible_collections.upkeep.cluster.plugins.module_utils._pods.pod import Crash, Node, Pod
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.journal.entry import Entry
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.verdict.goal import (
    DaemonSetGoal,
    TaskGoal,
    Watched,
)
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.verdict.judge import LastRead, judge
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset import spec as ds
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset.node_progress import Goal
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset.snapshot import Snapshot
from support.rollout.objects import V1, V2, agent

AGENT = Ref("apps/v1", "DaemonSet", "agent", "ns")
NODES = (Node("a"), Node("b"))
A, B = (Pod(f"new-{node.name}", f"new-{node.name}", node.name, "current") for node in NODES)


def live(image=V2, desired=2):
    known = {"namespace": "ns", "uid": "uid", "generation": 1}
    status = {"observedGeneration": 1, "desiredNumberScheduled": desired}
    return merge_patch(agent(image, strategy={"maxUnavailable": 1}), {"metadata": known, "status": status})


def verdict(pods=(A, B), daemonset=None, nodes=NODES, back_to=None, **seen):
    owner = {"ownerReferences": [{"uid": "uid", "controller": True}], "labels": {"controller-revision-hash": "current"}}
    snapshot = Snapshot(daemonset or live(), [{"metadata": owner, "revision": 1}], pods, nodes)
    watched = Watched(**{"earlier": frozenset({"old-a", "old-b"}), "known": frozenset("ab"), "finished": True} | seen)
    goal = DaemonSetGoal(Goal("", "", proved=bool(back_to)), watched, None if back_to else live())
    journal = {}
    if back_to:
        journal[AGENT] = Entry.starting_from(AGENT, back_to)
        journal[AGENT].note(live())
    return judge(LastRead({AGENT: snapshot}), journal, TaskGoal({AGENT: goal}, is_rollback=bool(back_to)))


def outcomes(found):
    return [row["outcome"] for row in found.workloads[AGENT].rows]


def test_ok():
    assert (verdict().ok, verdict().rolled_back, outcomes(verdict())) == (True, False, ["updated"] * 2)


FAULTS = {
    "old pod": {"pods": (A, B._replace(revision="old"))},
    "unready": {"pods": (A, B._replace(ready=False))},
    "crashing": {"pods": (A, B._replace(crash=Crash("main", 2, "exit 1")))},
    "terminating": {"pods": (A, B._replace(grace=30))},
    "missing": {"pods": (A,)},
    "missing, and nodes unknown": {"pods": (A,), "nodes": None},
    "stale config": {"pods": (A, B._replace(stale_config=True))},
    "still held": {"daemonset": ds.held(live())},
    "changed": {"daemonset": live("theirs")},
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_run_that_saw_itself_finish_is_neither_ok_nor_rolled_back_over_a_fault(fault):
    assert not verdict(**FAULTS[fault]).ok
    assert not verdict(**FAULTS[fault], back_to=live()).rolled_back


@pytest.mark.parametrize(
    ("read", "outcome"),
    [
        ({"nodes": (Node("a"), Node("b", ready=False))}, "skipped"),
        ({"known": frozenset("a")}, "skipped"),
        ({"tolerated": frozenset("b"), "failures": {"b": {"node": "b", "outcome": "failed"}}}, "failed"),
    ],
    ids=["not Ready", "joined late", "max_failed_nodes"],
)
def test_an_excused_node_is_never_called_updated(read, outcome):
    found = verdict((A, B._replace(ready=False)), **read)
    assert (found.ok, outcomes(found)) == (True, ["updated", outcome])


def test_rolled_back_needs_the_old_object():
    back = verdict(daemonset=live(V1), back_to=live(V1))
    assert (back.rolled_back, back.ok, outcomes(back)) == (True, False, ["restored"] * 2)
    assert verdict(back_to=live(V1)).objections == {AGENT: "DaemonSet ns/agent is not as it was"}


def test_a_hold_is_claimed_only_where_it_is_and_has_never_been_lost():
    held, old = ds.held(live()), (A, B._replace(revision="old"))
    reverted = merge_patch(held, {"spec": {"updateStrategy": {"type": "RollingUpdate"}}})
    assert "stays OnDelete" in verdict(old, held).left[0]
    assert "controller goes on to replace 1 pod" in verdict(old, reverted).left[0]
    assert "argocd may undo that" in verdict(old, held, lost_hold_to="argocd").left[0]
