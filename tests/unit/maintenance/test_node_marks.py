import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._kube.objects import merge_patch
from ansible_collections.upkeep.cluster.plugins.module_utils._maintenance import marks
from support.upgrade.objects import NEW, node


@pytest.mark.parametrize("by_admin", [False, True])
@pytest.mark.parametrize("story", ["start", "start start", "start fail start", "start fail start start"])
def test_a_node_ends_as_the_admin_left_it(by_admin, story):
    state = node("w1", unschedulable=by_admin)
    for event in story.split():
        patch = marks.start(state, "node", NEW) if event == "start" else marks.end(state, "node", marks.Mark(NEW))
        state = merge_patch(state, patch)
        assert state["spec"]["unschedulable"] == (by_admin or event == "start")
    state = merge_patch(state, marks.end(state, "node", None))
    assert (state["spec"]["unschedulable"], state["metadata"]["annotations"]) == (by_admin, {})


def test_openshift_schedulable_false_keeps_the_cordon():
    assert marks.end(node("w1", unschedulable=True, node={"cordoned": True}), "node", None, False)["spec"] == {}


def test_a_mark_of_another_format_is_refused():
    with pytest.raises(UpkeepError, match="not in format 1"):
        marks.read_mark(node("w1", node={"version": 2}), "node")


@pytest.mark.parametrize(
    ("untouched", "ready", "cordoned", "marked"),
    [(True, "True", False, False), (False, "True", False, True), (False, "False", True, True)],
    ids=["not drained", "worked on", "broken"],
)
def test_after_a_failure_only_a_broken_node_keeps_our_cordon(untouched, ready, cordoned, marked):
    state = node("w1", ready=ready, unschedulable=True, node={"cordoned": True})
    state = merge_patch(state, marks.abort(state, "node", NEW, untouched=untouched) or {})
    assert (state["spec"]["unschedulable"], bool(marks.read_mark(state, "node"))) == (cordoned, marked)


def test_other_maintenance_leaves_an_unfinished_upgrade_its_mark_and_its_cordon():
    state = before = node("w1", unschedulable=True, node={"cordoned": True})
    state = merge_patch(state, marks.start(state, "maintenance", ""))
    assert merge_patch(state, marks.end(state, "maintenance", None)) == before
