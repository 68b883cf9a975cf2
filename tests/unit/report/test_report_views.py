"""The table, the artifacts and the page."""

import json
from html.parser import HTMLParser

import pytest
from jinja2 import Template

from ansible_collections.upkeep.cluster.plugins.plugin_utils._report import charts
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.events import Snapshot
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.page import render_page
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.summary import artifacts
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.table import render_table
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.wording import duration
from support.report_runs import failure, fleet_report, live, phase, report_of, rollout

MARKUP = "\"'></pre><script>alert(1)</script><img src=x> {{ 6 * 7 }} {% raw %} &amp; größe"


class Page(HTMLParser):
    def __init__(self, report):
        super().__init__()
        self.tags, self.attributes, self.text, self.unfolded_rows, self._folds = [], set(), "", 0, 0
        self.feed(render_page(report))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)
        self._folds += tag == "details"
        self.unfolded_rows += not self._folds and (tag == "tr" or ("class", "lane") in attrs)

    def handle_endtag(self, tag):
        self._folds -= tag == "details"

    def handle_data(self, data):
        self.text += data


def report_with_text(text, hosts=1):
    """A report with this text in every place that a cluster or an inventory fills."""
    failed = rollout("x/y", reasons=[text], **{text: "failed"})
    failed["nodes"][0].update(reason=text, log=text)
    events = [phase(f"{text}{index}", text, 0) for index in range(hosts)]
    events.append(failure(f"{text}0", text, 1, task=text, rollouts=[failed]))
    daemonsets = [live("x/y", other=("stale", text))]
    return report_of(events, after=Snapshot(text, {text: text}, {text: False}, {"x/y": [text]}, daemonsets, text))


@pytest.fixture(scope="module")
def large():
    return fleet_report(1000)


@pytest.mark.parametrize("hosts", [1, charts.MAX_ROWS + 1])
def test_text_from_the_cluster_stays_text(hosts):
    page, plain = Page(report_with_text(MARKUP, hosts)), Page(report_with_text("plain", hosts))
    assert (page.tags, page.attributes) == (plain.tags, plain.attributes)
    assert page.text.count(MARKUP) == plain.text.count("plain") - plain.text.count(".plain") > 10


def test_the_page_fetches_and_runs_nothing(large):
    page = Page(large)
    assert not {"script", "link", "img", "iframe"} & set(page.tags)
    assert not {"src", "href"} & page.attributes
    assert "url(" not in page.text


def test_a_large_cluster_opens_as_a_short_page_that_still_names_every_node(large):
    page = Page(large)
    assert page.unfolded_rows < 40
    assert all(node["name"] in page.text for node in large["nodes"])


def test_the_grid_of_a_large_cluster_has_each_node_once_and_the_worst_first(large):
    rows = charts.grid_rows(large["daemonsets"])
    assert sorted(node for row in rows for node in row.nodes) == [node["name"] for node in large["nodes"]]
    assert rows[0].nodes == ["worker-0001"]


def test_an_empty_report_renders():
    assert "Cluster upgrade succeeded" in Page(report_of(at=0)).text


@pytest.mark.parametrize(
    ("after", "title"),
    [
        (Snapshot(daemonsets=[live("x/y", ["a"])]), "upgrade succeeded after 1m40s"),
        (Snapshot(daemonsets=[live("x/y", a=("stale", ""))]), "upgrade succeeded after 1m40s, with 1 stale pod"),
        (Snapshot(error="refused"), "upgrade succeeded after 1m40s, but the cluster could not be checked"),
    ],
)
def test_a_success_says_what_it_leaves(after, title):
    assert render_table(report_of(after=after), {}).splitlines()[0] == title


def test_the_table():
    assert render_table(fleet_report(3, daemonsets=3), {"html": "/r.html"}).splitlines()[1:] == [
        "API server     v1.33.4 -> v1.34.3",
        "Control plane  v1.33.4 -> v1.34.3 on worker-0000",
        "Kubelet        v1.33.4 -> v1.34.3 on worker-0000, worker-0001",
        "Kubelet        v1.33.4 on worker-0002",
        "Hosts          2 done, 1 failed",
        "",
        "DAEMONSET               CURRENT  STALE  FAILED  SKIPPED  REPLACED",
        "logging/fluent-bit      2        0      1       0        2",
        "team-0/agent            2        1      0       0        0",
        "kube-system/kube-proxy  3        0      0       0        0",
        "",
        "worker-0002 failed in drain: Pod shop/db-0 could not be evicted: its budget shop/db allows none.",
        "",
        "Report: /r.html",
    ]


def test_the_table_and_the_artifacts_stay_short_when_everything_fails():
    events = [failure(f"host-{index}", f"cause {index} " + "x" * 5000, 1) for index in range(1000)]
    report = report_of(events, after=Snapshot(daemonsets=[live(f"x/y{index}", ["a"]) for index in range(100)]))
    assert len(render_table(report, {}).splitlines()) < 30
    assert len(json.dumps(artifacts(report, {}))) < 10_000
    assert artifacts(report, {})["failure_count"] == 1000


def test_the_table_holds_no_escape_sequence():
    assert "\x1b" not in render_table(report_with_text("\x1b[2Jwiped"), {})


@pytest.mark.parametrize("cause", [MARKUP, "{{{{ 1 }}}}", "{#{% x"])
def test_a_cause_in_the_artifacts_is_no_template(cause):
    passed_on = artifacts(report_with_text(cause), {})["failures"][0]["cause"]
    assert Template(passed_on).render() == passed_on
    assert passed_on.replace(" ", "") == cause.replace(" ", "")


@pytest.mark.parametrize(("seconds", "text"), [(0.4, "0s"), (59.6, "1m"), (252, "4m12s"), (7500, "2h05m")])
def test_duration(seconds, text):
    assert duration(seconds) == text


@pytest.mark.parametrize("seconds", [1, 9, 61, 3600, 90_000, 10_000_000])
def test_the_axis_has_a_few_ticks_at_any_length(seconds):
    assert 1 <= len(charts.ticks(seconds)) <= charts.MAX_TICKS + 1
