"""Options, marks, journal entries and secrecy."""

import base64
import json
import re

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.objects import Ref, merge_patch
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.journal import names
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.journal.entry import Entry
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.options import ARGUMENT_SPEC, Amount, Options
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.output.redaction import Secrets
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads import pod_template
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.workloads.daemonset import spec as ds
from support.rollout.objects import DRAINED

AGENT = ds.ref("ns", "agent")


def options(**given):
    defaults = {name: option.get("default") for name, option in ARGUMENT_SPEC.items()}
    return Options.parse({**defaults, "namespace": "ns", "name": "agent", **given})


def agent(image="a:1", strategy="RollingUpdate", **metadata):
    template = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "c", "image": image}]}}
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": "agent", "namespace": "ns", **metadata},
        "spec": {"selector": {"matchLabels": {"app": "a"}}, "updateStrategy": {"type": strategy}, "template": template},
    }


def test_sizes_may_be_typed_as_text():
    assert options(batches=["1", " 10 %", 3]).pace.batches == (Amount(1), Amount(10, True), Amount(3))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"batches": [0]}, "`batches` takes"),
        ({"batches": ["101%"]}, "`batches` takes"),
        ({"max_unavailable": True}, "`max_unavailable` takes"),
        ({"soak": float("nan")}, "`soak` must be"),
        ({"nodes": []}, "`nodes` is empty"),
        ({"name": " "}, "`name` is empty"),
        ({"name": None, "label_selectors": [""]}, "`label_selectors` is empty"),
        ({"namespace": None}, "needs `namespace`"),
        ({"src": "x"}, "not `src` and `name`"),
        ({"state": "absent", "nodes": ["n"]}, "acts on every node"),
    ],
)
def test_bad_options(given, message):
    with pytest.raises(UpkeepError, match=re.escape(message)):
        options(**given)


def test_a_hold_remembers_the_strategy():
    held = ds.held(agent())
    assert (held["spec"]["updateStrategy"]["type"], ds.strategy(held)) == ("OnDelete", "RollingUpdate")
    assert ds.released(held)["spec"] == agent()["spec"]
    assert not ds.is_drain_only(merge_patch(held, {"metadata": {"annotations": DRAINED}}))


@pytest.mark.parametrize("path", ['containers[?(@.name=="c")].image', "containers[0].image"])
def test_an_image_that_a_trigger_sets_is_kept(path):
    triggers = {"image.openshift.io/triggers": json.dumps([{"fieldPath": f"spec.template.spec.{path}"}])}
    assert pod_template.images(
        pod_template.with_triggered_images(agent(" ", annotations=triggers), agent("live:1"))
    ) == {"c": "live:1"}


def test_only_our_own_writes_are_undone():
    entry = Entry.starting_from(AGENT, agent(labels={"version": "1"}))
    written = ds.held(pod_template.marked(agent("a:2", labels={"version": "2", "new": "x"}), "{}", "now"))
    entry.note(written)
    relabelled = merge_patch(written, {"metadata": {"labels": {"team": "theirs"}}})
    assert entry.is_ours(relabelled)
    assert entry.restored(relabelled) == agent(labels={"version": "1", "team": "theirs"})
    assert not entry.is_ours(agent("a:3"))
    assert not entry.is_ours(None)


def test_secret_values_are_struck_in_every_spelling_but_short_ones_do_not_garble():
    values = {"pem": "line-one\nline-two\n", "port": "3"}
    data = {key: base64.b64encode(value.encode()).decode() for key, value in values.items()}
    secrets = Secrets()
    secrets.note([{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "data": data}])
    assert secrets.struck_from(f"3 of 13: line-two {data['pem']}") == "3 of 13: ******** ********"


def test_a_long_value_is_struck_before_its_line_is_cut():
    value = "0123456789" * 200
    data = {"key": base64.b64encode(value.encode()).decode()}
    secrets = Secrets()
    secrets.note([{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "data": data}])
    assert secrets.fit_to_show(f"exit 1, {value} {'x' * 2000}") == "exit 1, ******** ".ljust(1000, "x") + "..."


@pytest.mark.parametrize(
    ("strategy", "labels", "drain_only"),
    [
        ("OnDelete", {"glusterfs": "storage-daemonset"}, True),
        ("RollingUpdate", {"glusterfs": "x"}, False),
        ("OnDelete", {}, False),
    ],
)
def test_glusterfs_is_drain_only_without_being_told(strategy, labels, drain_only):
    assert ds.is_drain_only(agent(strategy=strategy, labels=labels)) is drain_only


def test_bookkeeping_names_fit_a_label_and_stay_apart():
    long = [Ref("apps/v1", "DaemonSet", "a" * 100 + end, "ns") for end in "xy"]
    values = {names.labels(names.LOCK, each)["upkeep.cluster/lock"] for each in long}
    assert [len(value) for value in values] == [63, 63]
