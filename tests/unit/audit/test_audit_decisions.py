import json
import re
from datetime import datetime, timezone
from pathlib import Path

import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._audit import certificates, hosts, rows, skew, views, work
from ansible_collections.upkeep.cluster.plugins.plugin_utils._audit.model import empty_row
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report import summary
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.events import Snapshot
from support.report_runs import RUN, report_of

DOCS = Path(__file__).parents[3] / "docs" / "formats.md"
ALL = "all:!localhost"


@pytest.mark.parametrize(
    ("groups", "targets", "limit", "pattern"),
    [
        pytest.param({}, {}, None, None, id="no inventory"),
        pytest.param({"any": "ab"}, {"a": "1", "b": "2"}, None, ALL, id="different kubeconfigs"),
        pytest.param({"any": "abc"}, {"a": "1", "b": "2"}, None, ALL, id="and a host without one"),
        pytest.param({"any": "ab"}, {"a": "1", "b": "1"}, None, None, id="a shared kubeconfig"),
        pytest.param({"any": "ab"}, {"a": "1"}, None, None, id="only the first has one"),
        pytest.param({"any": ["localhost", "a"]}, {"localhost": "1", "a": "2"}, None, None, id="localhost is none"),
        pytest.param({"masters": "ab"}, {"a": "1", "b": "2"}, None, None, id="masters"),
        pytest.param({"nodes": "ab"}, {"a": "1", "b": "2"}, None, None, id="nodes of managed clusters"),
        pytest.param({"clusters": "ab"}, {}, None, "clusters", id="the group, with mistakes"),
        pytest.param({"clusters": "a"}, {"a": "1"}, None, None, id="a group of one"),
        pytest.param({"clusters": "ab", "masters": "c"}, {}, None, "clusters", id="beside machines"),
        pytest.param({"clusters": "ab", "masters": "a"}, {}, None, None, id="a parent group of machines"),
        pytest.param({"clusters": "ab", "masters": "c"}, {}, "c", None, id="limited to a machine"),
        pytest.param({"clusters": "ab"}, {"a": "1"}, "a", "clusters", id="limited to one"),
        pytest.param({"clusters": "ab"}, {}, "a", None, id="limited to one that uses the job's credential"),
    ],
)
def test_which_hosts_are_clusters(groups, targets, limit, pattern):
    groups = {name: list(members) for name, members in groups.items()}
    groups["all"] = sorted({host for members in groups.values() for host in members})
    assert hosts.cluster_pattern(groups, list(limit or [*groups["all"], "localhost"]), targets.get) == pattern


@pytest.mark.parametrize(
    ("server", "planes", "kubelet", "widest", "found"),
    [
        ("v1.33.4-eks-1", [], "v1.33.9-eks-2", 0, []),
        ("v1.33.4", [], "v1.32.0", 1, ["is 1 minor behind the API server."]),
        ("v1.33.4", [], "v1.30.0", 3, ["the most that the skew policy allows."]),
        ("v1.33.4", [], "v1.29.0", 4, ["more than the skew policy allows."]),
        ("v1.27.0", [], "v1.24.0", 3, ["more than the skew policy allows."]),
        ("v1.33.4", [], "v1.34.0", 1, ["which the skew policy forbids."]),
        ("v1.34.3", ["v1.34.3", "v1.33.4"], "v1.34.3", 1, ["v1.33.4 on m1; v1.34.3 on m0.", "policy forbids."]),
        ("v1.11.0+d4cacc0", ["v3.11.200"], "v1.11.0+d4cacc0", 0, []),
        ("v1.33.4", [], "virtual", None, ["cannot be compared."]),
        (None, [], "v1.33.4", None, []),
    ],
)
def test_skew(server, planes, kubelet, widest, found):
    snapshot = Snapshot(server, {"n": kubelet}, control_planes={f"m{index}": tag for index, tag in enumerate(planes)})
    assert skew.widest(snapshot) == widest
    for text, end in zip(skew.findings(snapshot), found, strict=True):
        assert text.endswith(end)


@pytest.mark.parametrize(
    ("ends", "found"),
    [
        ("2026-12-31T23:59:59Z", ["The API server certificate expired on 2026-12-31."]),
        ("2027-01-30T12:00:00Z", ["The API server certificate expires on 2027-01-30."]),
        ("2027-01-31T12:00:00Z", []),
        (None, []),
    ],
)
def test_a_certificate_is_a_finding_within_the_warning_days(ends, found):
    now = datetime(2027, 1, 1, tzinfo=timezone.utc)
    assert list(certificates.findings([{"name": "API server", "ends": ends}], now, 30)) == found


def test_a_held_daemonset_is_unfinished_unless_it_is_paused():
    states = {"killed": (True, None), "canary": (True, {"nodes": []}), "done": (False, None)}
    described = [{"namespace": "x", "name": name, "held": held, "paused": at} for name, (held, at) in states.items()]
    assert list(work.of_holds(Snapshot(daemonsets=described))) == ["DaemonSet x/killed has an unfinished rollout."]


def row(name, **fields):
    return empty_row(name) | {"api_server": "v1.33.4", "server": "https://one", **fields}


@pytest.mark.parametrize(
    ("other", "is_same"),
    [
        ({"uid": "1", "server": "https://two"}, True),
        ({"uid": None}, True),
        ({"uid": "2"}, False),
        ({"uid": None, "server": "https://two"}, False),
        ({"uid": "1", "namespace": "shop"}, False),
    ],
)
def test_two_hosts_are_one_cluster_by_uid_or_else_by_address(other, is_same):
    judged = rows.judged([row("a", uid="1"), row("b", **other)])
    assert [(each["state"], bool(each["failure"])) for each in judged] == [
        ("duplicate" if is_same else "clean", is_same)
    ] * 2


def test_the_table_stays_short_and_leads_with_the_worst():
    many = [*(row(f"good-{number}", uid=str(number)) for number in range(200)), rows.unread_row("bad", "\x1b[2Jgone")]
    table = views.render_table(views.assemble(RUN, rows.judged(many), RUN.started), {})
    lines = table.splitlines()
    assert lines[0].endswith("of 201 clusters failed after 0s: 1 not read, 200 clean")
    assert (lines[3].split()[0], lines[-1]) == ("bad", "The report has 181 more clusters.")
    assert len(lines) < 30 and "\x1b" not in table


def test_the_artifact_has_the_keys_of_one_clusters_and_no_template():
    artifact = views.artifacts(views.assemble(RUN, [rows.unread_row("a", "{{ 6 * 7 }}")], RUN.started), {})
    single = summary.artifacts(report_of(), {})
    assert (artifact.keys() - {"clusters"}, artifact["pods"].keys()) == (single.keys(), single["pods"].keys())
    assert "{{" not in json.dumps(artifact["failures"])


def test_the_manual_has_every_field():
    audit = views.assemble(RUN, [empty_row("a")], RUN.started)
    documented = set(re.findall(r"`(\w+)`", DOCS.read_text().partition("## Reports")[2]))
    assert {*audit, *audit["clusters"][0]} <= documented
