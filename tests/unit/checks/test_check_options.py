"""What is refused without a cluster, and how names and answers are read."""

import re

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._checks import promql
from ansible_collections.upkeep.cluster.plugins.module_utils._checks.check import Scope
from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.options import ARGUMENT_SPEC, Options
from ansible_collections.upkeep.cluster.plugins.plugin_utils._actions.arguments import validated
from ansible_collections.upkeep.cluster.plugins.plugin_utils._inventory.settings import read_settings

SECRET = "planted-value"
GOOD = {"url": "http://prometheus:9090", "query": "up", "min": 1}
BY_SERVICE = GOOD | {"url": None, "service": "monitoring/prometheus:web"}


def parse(**options):
    return Options.parse(validated({"namespace": "a", "name": "b", **options}, ARGUMENT_SPEC))


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ({}, "give one of"),
        ({"http": {"port": 80}, "command": ["true"]}, "give one of"),
        ({"http": {"port": 0}}, "1 to 65535"),
        ({"http": {"port": 80, "expect": "("}}, "no regular expression"),
        ({"http": {"port": 80, "path": "/../../../secrets"}}, "no `..`"),
        ({"command": "smoke-test --all"}, "takes a list"),
        ({"command": [True]}, "Quote"),
        ({"command": ["true"], "timeout": 0}, "above 0"),
        ({"prometheus": GOOD | {"min": None}}, "Without a bound"),
        ({"prometheus": GOOD | {"min": "nan"}}, "give a number"),
        ({"prometheus": GOOD | {"max": 0}}, "above `max`"),
        ({"prometheus": GOOD | {"query": 'up{node="$nodes"}'}}, "Use =~"),
        ({"prometheus": GOOD | {"url": "prometheus:9090"}}, "address"),
        ({"prometheus": GOOD | {"url": f"http://me:{SECRET}@prometheus"}}, "Put that in `headers`"),
        ({"prometheus": GOOD | {"headers": {"A": f"{SECRET}\nB: c"}}}, "one line"),
        ({"prometheus": GOOD | {"headers": f"Authorization: {SECRET}"}}, "headers"),
        ({"prometheus": GOOD | {"service": "a/b:1"}}, "one of `url` and `service`"),
        ({"prometheus": BY_SERVICE | {"service": "prometheus"}}, "NAMESPACE/NAME:PORT"),
        ({"prometheus": BY_SERVICE | {"headers": {"authorization": SECRET}}}, "Use `url`"),
    ],
)
def test_a_bad_check_is_refused_by_rollouts_and_upgrades_and_shows_no_secret(check, cause):
    attempts = [lambda: parse(checks=[check]), lambda: read_settings({"upkeep_health_checks": [check]}.get, "kubeadm")]
    for attempt in attempts[: 1 if "http" in check else 2]:
        with pytest.raises(UpkeepError, match=re.escape(cause)) as refusal:
            attempt()
        assert SECRET not in refusal.value.message


def test_an_upgrade_has_no_pods_to_ask():
    with pytest.raises(UpkeepError, match="entry 1: give one of `prometheus` and `command`"):
        read_settings({"upkeep_health_checks": [{"http": {"port": 80}}]}.get, "kubeadm")


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"pause_after": 1}, "`pause_after` needs `batches`"),
        ({"pause_after": 0, "batches": [1]}, "`pause_after` must be"),
        ({"pause_after": 1, "batches": [1], "strategy": "stage"}, "`pause_after` .* `strategy: stage`"),
        ({"canary_selector": " "}, "`canary_selector` is empty"),
        ({"isolate_config": True, "strategy": "recreate"}, "`isolate_config` .* `strategy: recreate`"),
        ({"drain": True, "max_failed_nodes": 1}, "`drain` .* `max_failed_nodes`"),
    ],
)
def test_options_that_cannot_work_together_are_named(options, names):
    with pytest.raises(UpkeepError, match=names):
        parse(**options)


def test_names_stay_text_in_a_query():
    scope = Scope(["ip-10.ec2", "b"], ['x"} or up{a="'])
    query = promql.filled('up{instance=~"${nodes}:9100",pod=~"$pods",other=~"$nodeset$"}', scope)
    instance, pod, other = re.findall('"(.*?)"', query)
    names = ("ip-10.ec2:9100", "b:9100", "ip-10xec2:9100", "ip-10.ec2")
    assert [bool(re.fullmatch(instance, name)) for name in names] == [True, True, False, False]
    assert (re.search(r"[{} ]", pod), other) == (None, "$nodeset$")
    assert not re.fullmatch(promql.pattern([]), "")


def test_every_point_of_every_series_counts_and_a_histogram_is_no_number():
    series = [{"metric": {"__name__": "up", "a": "b"}, "values": [[0, "1"], [1, "0"]]}, {"metric": {}, "histogram": []}]
    samples = promql.judged({"resultType": "matrix", "result": series}, 1, None)
    assert [each[:3] for each in samples] == [
        ('series up{a="b"}', "1", True),
        ('series up{a="b"}', "0", False),
        ("series {}", "NaN", False),
    ]
