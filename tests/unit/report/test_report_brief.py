"""What the page says first, and what it shows without a click."""

import re
from dataclasses import replace

import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._report import brief, charts
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.events import Event, Snapshot
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.page import render_page
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.results import was_rolled_back
from support.report_runs import RUN, START, failure, fleet_report, handed_over, live, phase, report_of, rollout

ROLLOUT = replace(RUN, playbook="upgrade_components")
WELL = Snapshot(ready={"a": True, "b": True}, daemonsets=[live("x/y", ["a", "b"])])
BAD_IMAGE = failure("localhost", "bad image", 5, rollouts=[rollout("x/y", a="failed", b="unchanged")])
PAUSE = {"since": "2027-01-15T08:00:00Z", "batches": 1, "nodes": ["a"]}
RELEASE = {"namespace": "x", "name": "r", "revision": 1, "unfinished": False, "workloads": [], "drift": []}
RELEASE["error"] = None
CHECK = {"name": "shop", "kind": "http", "of": "", "batch": 1, "passed": False, "bound": "", "count": 0, "samples": []}


def failed_in(name, host="a"):
    return [phase(host, name, 0), failure(host, "broke", 1)]


def planned(*hosts, **costs):
    empty = {key: [] for key in ("evicted", "lost_pods", "lost_data", "down", "unwell")}
    drains = [{"host": host, "node": f"{host}.example", **empty, **costs.get(host, {})} for host in hosts]
    return Event("plan", START, "localhost", plan={"batches": [[host] for host in hosts], "drains": drains})


def unfolded(report):
    page, count = render_page(report).partition("<body>")[2], 1
    while count:
        page, count = re.subn(r"(?s)<details((?!<details).)*?</details>", "", page)
    return page


def test_a_failure_that_was_rolled_back_is_not_broken_now():
    report = report_of([replace(BAD_IMAGE, rolled_back=True)], after=WELL, run=ROLLOUT)
    said = brief.of(report)
    assert (said.title, said.happened) == ("Rollout failed", ["bad image", "That rollout was rolled back."])
    assert said.health.answer == "Nothing found"
    assert "Healthy: 2 of 2 DaemonSet pods." in said.health.sentences
    assert said.next_steps == ["Mend the cause under Failures, and run the same command again."]
    assert charts.look_counts(report["daemonsets"]) == {"recovered": 1, "current": 1}


def test_an_older_report_cannot_tell_that_a_pod_recovered():
    report = report_of([BAD_IMAGE], after=WELL)
    del report["daemonsets"][0]["nodes"][0]["now"]
    assert brief.of(report).health.answer == "Yes"


@pytest.mark.parametrize(
    ("events", "after", "answer", "sentence"),
    [
        ([BAD_IMAGE], {"daemonsets": [live("x/y", a=("unhealthy", ""))]}, "Yes", "x/y has no healthy pod on a."),
        ([], {"ready": {"a": False}}, "Yes", "Not Ready: a."),
        ([], {"releases": [RELEASE | {"unfinished": True}]}, "Yes", "x/r has an unfinished rollout"),
        (failed_in("upgrade"), {"cordoned": {"a": True}}, "Yes", "Cordoned after the failure: a."),
        (
            [planned("c"), *failed_in("drain", "c")],
            {"ready": {"c.example": True}, "cordoned": {"c.example": True}},
            "Yes",
            "Cordoned after the failure: c.example.",
        ),
        ([BAD_IMAGE], {"daemonsets": None, "error": "refused"}, "Not known", "could not be read"),
        ([], {"ready": {}}, "Not known", "No node was seen."),
        ([], {"releases": None}, "Not known", "Releases were not read."),
        ([], {"releases": [RELEASE | {"error": "damaged"}]}, "Not known", "x/r could not be checked"),
        (failed_in("workloads"), {}, "Not known", "failed at the workloads"),
        (failed_in("control plane"), {}, "Not known", "failed at the control plane"),
        ([Event("checks", START, "a", checks=[CHECK]), *failed_in("upgrade")], {}, "Not known", '"shop" did not pass'),
        (failed_in("upgrade"), {}, "Nothing found", "Ready after the failure: a."),
        (failed_in("preflight"), {"cordoned": {"a": True}}, "Nothing found", "Cordoned: a."),
        ([], {"namespace": "x"}, "Nothing found", "in the namespace x."),
    ],
)
def test_is_anything_broken(events, after, answer, sentence):
    found = brief.of(report_of(events, after=replace(WELL, **after))).health
    assert found.answer == answer
    assert sentence in " ".join([*found.sentences, found.scope])


def test_a_success_is_green_only_if_nothing_is_broken():
    well, unready = (brief.of(report_of(after=after)) for after in (WELL, replace(WELL, ready={"a": False})))
    assert (well.tone, well.next_steps) == ("succeeded", ["Nothing."])
    assert (unready.tone, unready.next_steps) == ("stale", ["First see to what is broken."])


def test_a_pause_shows_its_canary_and_both_ways_on():
    after = replace(WELL, daemonsets=[live("x/y", ["a", "b"]) | {"paused": PAUSE}])
    report = report_of([handed_over(rollout("x/y", a="updated", b="stale"))], after=after, run=ROLLOUT)
    said = brief.of(report)
    assert (said.title, said.tone) == ("Rollout paused at a canary", "stale")
    assert "without pause_after" in said.next_steps[0] and "state: rolled_back" in said.next_steps[1]
    assert charts.look_counts(report["daemonsets"]) == {"canary": 1, "waiting": 1}
    audit = report_of(after=after, run=replace(RUN, playbook="audit"))
    assert brief.of(audit).title == "Audit succeeded, with 1 paused rollout"


@pytest.mark.parametrize(("drain_only", "step"), [(False, "Roll out x/y"), (True, "Drain the nodes")])
def test_stale_pods_have_a_next_step(drain_only, step):
    after = replace(WELL, daemonsets=[live("x/y", a=("stale", "")) | {"drain_only": drain_only}])
    assert brief.of(report_of(after=after)).next_steps[0].startswith(step)


def test_the_one_node_of_200_that_was_left_is_named_first():
    happened = brief.of(fleet_report(200)).happened
    assert happened[0].startswith("worker-0199 failed. Pod shop/db-0")
    assert happened[2:4] == ["Now on v1.34.3: 199 of 200 nodes.", "Still on v1.33.4: worker-0199."]


def test_a_run_that_stopped_says_how_many_nodes_it_did_not_reach():
    events = [planned("a", "b", "c"), phase("b", "preflight", 0), phase("b", "done", 1), *failed_in("drain")]
    assert "The run did not get to drain 2 of its 3 nodes." in brief.of(report_of(events)).happened


def test_what_is_well_is_folded_and_what_is_not_stays_in_view():
    hosts = [f"host{number}" for number in range(200)]
    releases = [RELEASE | {"name": name, "unfinished": name == "host199"} for name in hosts]
    page = unfolded(
        report_of([planned(*hosts, host150={"down": ["Deployment x/one"]})], after=replace(WELL, releases=releases))
    )
    assert re.findall(r"host\d+\.example", page) == ["host150.example"]
    assert "Deployment x/one" in page
    assert "<td>x/host199</td>" in page and "<td>x/host100</td>" not in page


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (None, False),
        ({"rolled_back": True}, True),
        ({"results": [{"rolled_back": False}, {"failed": True, "rolled_back": True}]}, True),
        ({"results": [{"failed": True}, {"failed": True, "rolled_back": True}]}, False),
    ],
)
def test_was_rolled_back(result, expected):
    assert was_rolled_back(result) is expected
