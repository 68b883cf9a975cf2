from dataclasses import replace

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report import timeline
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.events import Event, Snapshot, is_unreported
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.verdict import objection, states_to_fail_on
from support.report_runs import CRASH, RUN, failure, handed_over, live, phase, report_of, rollout


def bars(report):
    return {
        host["name"]: (host["outcome"], [(one["name"], one["start"], one["seconds"]) for one in host["phases"]])
        for host in report["hosts"]
    }


def cells(report):
    return {cell["node"]: (cell["state"], cell["rollout"]) for cell in report["daemonsets"][0]["nodes"]}


def test_a_phase_lasts_until_the_next_and_waiting_is_no_phase():
    report = report_of([phase("a", "check", 0), phase("a", "done", 5), phase("a", "drain", 40), phase("a", "wait", 70)])
    assert report["outcome"] == "succeeded"
    assert bars(report) == {"a": ("done", [("check", 0, 5), ("drain", 40, 30), ("wait", 70, 30)])}


def test_a_failure_ends_its_phase_and_leaves_busy_hosts_unfinished():
    report = report_of([phase("a", "drain", 0), phase("b", "drain", 0), failure("a", "stuck", 30)], moment="failure")
    assert report["outcome"] == "failed"
    assert bars(report) == {"a": ("failed", [("drain", 0, 30)]), "b": ("unfinished", [("drain", 0, 100)])}


def test_outer_rescues_do_not_replace_the_first_failure():
    report = report_of(
        [phase("a", "drain", 0), failure("a", "stuck", 1), failure("a", "stuck", 2, task="Fail again")],
        lost_hosts=["a"],
    )
    assert report["failures"] == [
        {"host": "a", "phase": "drain", "task": "Drain the node", "cause": "stuck", "pods": [], "rolled_back": False}
    ]


def test_a_lost_host_fails_the_run_and_its_bar_ends_with_its_peers():
    report = report_of([phase("a", "drain", 0), phase("b", "drain", 0), phase("b", "done", 20)], lost_hosts=["a"])
    assert report["outcome"] == "failed"
    assert bars(report)["a"] == ("failed", [("drain", 0, 20)])
    assert [(one["phase"], one["cause"]) for one in report["failures"]] == [("drain", timeline.LOST)]


def test_a_run_that_just_stops_is_never_a_success():
    report = report_of([phase("a", "drain", 0)], moment="exit")
    assert report["outcome"] == "interrupted"
    assert [(one["host"], one["cause"]) for one in report["failures"]] == [("a", timeline.CUT_SHORT)]
    assert report_of([phase("a", "drain", 0), phase("a", "done", 1)], moment="exit")["outcome"] == "interrupted"


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        ([], False),
        (["rollout"], False),
        (["phase"], True),
        (["phase", "failure", "written", "failure"], False),
        (["phase", "written", "phase", "rollout"], True),
    ],
)
def test_what_is_left_to_report_at_exit(kinds, expected):
    assert is_unreported([Event(kind, 0, "a") for kind in kinds]) is expected


def test_nodes_that_joined_or_left_have_one_version():
    report = report_of(before=Snapshot(kubelets={"a": "v1"}), after=Snapshot(kubelets={"b": "v2"}, ready={"b": True}))
    assert [(node["name"], node["ready"], node["kubelet"]) for node in report["nodes"]] == [
        ("a", None, {"before": "v1", "after": None}),
        ("b", True, {"before": None, "after": "v2"}),
    ]


def test_every_state_of_a_pod_has_a_place_in_the_grid():
    entry = live("x/y", ["a"], b=("stale", ""), c=("unhealthy", ""), d=("missing", ""), e=("unreachable", ""))
    states = [state for state, _ in cells(report_of(after=Snapshot(daemonsets=[entry]))).values()]
    assert states == ["current", "stale", "failed", "failed", "skipped"]


def test_the_cluster_outranks_a_rollout_that_claimed_success():
    after = Snapshot(daemonsets=[live("x/y", a=("unhealthy", "crashed later"))])
    assert cells(report_of([handed_over(rollout("x/y", a="updated", gone="updated"))], after=after)) == {
        "a": ("failed", "updated")
    }


def test_the_node_that_failed_a_rollout_stays_marked_after_the_rollback():
    event = failure("localhost", "bad image", 5, rollouts=[rollout("x/y", a="failed", b="restored")])
    report = report_of([event], after=Snapshot(daemonsets=[live("x/y", ["a", "b"])]))
    assert cells(report) == {"a": ("failed", "failed"), "b": ("current", "restored")}
    assert report["failures"][0]["pods"] == [{"daemonset": "x/y", "node": "a", "reason": CRASH, "log": "fatal"}]


def test_without_the_api_the_grid_comes_from_rollouts_node_by_node():
    first, second = rollout("x/y", a="updated", b="stale", c="stale"), rollout("x/y", a="unchanged", b="updated")
    report = report_of([handed_over(first), handed_over(second)], after=Snapshot(error="refused"))
    assert cells(report) == {"a": ("current", "updated"), "b": ("current", "updated"), "c": ("stale", "stale")}
    assert report["daemonsets"][0]["reasons"] == ["image changed"]


def test_check_mode_does_not_call_a_pod_current_that_it_would_replace():
    report = report_of([handed_over(rollout("x/y", a="updated"))], run=replace(RUN, check_mode=True))
    assert cells(report) == {"a": ("stale", "updated")}


def test_a_removed_daemonset_is_not_in_the_grid():
    assert report_of([handed_over(rollout("x/y", a="updated"))], after=Snapshot(daemonsets=[]))["daemonsets"] == []


STALE = Snapshot(daemonsets=[live("x/y", ["a"], b=("stale", "old template"))])


@pytest.mark.parametrize(
    ("after", "fail_on", "needs_cluster", "expected"),
    [
        (STALE, [], True, None),
        (STALE, ["failed"], True, None),
        (STALE, ["stale"], False, "DaemonSet x/y is stale on b (old template)."),
        (Snapshot(error="refused"), [], False, None),
        (Snapshot(error="refused"), [], True, "Could not read the cluster: refused"),
        (Snapshot(error="refused"), ["stale"], False, "Could not read the cluster: refused"),
    ],
)
def test_objection(after, fail_on, needs_cluster, expected):
    assert objection(report_of(after=after), fail_on, needs_cluster=needs_cluster) == expected


@pytest.mark.parametrize(("given", "states"), [([""], []), (["Stale", " failed", "stale"], ["stale", "failed"])])
def test_states_as_people_type_them(given, states):
    assert states_to_fail_on(given) == states


def test_an_unknown_state_is_refused():
    with pytest.raises(UpkeepError, match="report_fail_on has 'stael'"):
        states_to_fail_on(["stael"])
