"""Releases in the report, and in an audit's verdict."""

import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.events import Snapshot
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.page import render_page
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.table import render_table
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.verdict import objection
from support.report_runs import report_of

WORKLOAD = {"kind": "Deployment", "namespace": "ns", "name": "web", "state": "current", "reason": ""}
WELL = {
    "namespace": "ns",
    "name": "shop",
    "revision": 4,
    "unfinished": False,
    "workloads": [WORKLOAD],
    "drift": [],
    "error": None,
}


@pytest.mark.parametrize(
    ("change", "states"),
    [
        ({}, []),
        ({"workloads": [WORKLOAD | {"state": "stale", "reason": "<why>"}]}, ["stale"]),
        ({"workloads": [WORKLOAD | {"state": "unhealthy", "reason": "<why>"}]}, ["failed"]),
        ({"drift": [{"object": "Service ns/web", "reason": "<why>"}]}, ["stale"]),
        ({"error": "<why>"}, ["stale", "failed"]),
    ],
)
def test_a_troubled_release_is_shown_and_fails_an_audit(change, states):
    report = report_of(after=Snapshot(daemonsets=[], releases=[WELL | change]))
    table, page = render_table(report, {}), render_page(report)
    assert [state for state in ("stale", "failed") if objection(report, [state], needs_cluster=True)] == states
    assert ("<why>" in table, "1 troubled release" in table, "&lt;why&gt;" in page) == (bool(states),) * 3
    assert "ns/shop  4" in table


def test_releases_that_could_not_be_listed_are_not_passed_over_in_silence():
    report = report_of(after=Snapshot(daemonsets=[], releases=None))
    assert all("may not list Secrets" in view for view in (render_table(report, {}), render_page(report)))
