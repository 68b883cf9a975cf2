import pytest

from ansible_collections.upkeep.cluster.plugins.plugin_utils._report import results

ROLLOUT = {"namespace": "a", "name": "b", "reasons": ["image"], "nodes": [{"node": "n1", "outcome": "updated"}]}


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ({"msg": "no space"}, "no space"),
        ({"msg": ["one", "two"]}, "one\ntwo"),
        ({"msg": "non-zero return code", "stdout": "working", "stderr": "denied\n"}, "non-zero return code\ndenied"),
        ({"msg": "non-zero return code", "stdout": "denied", "stderr": ""}, "non-zero return code\ndenied"),
        ({"msg": "MODULE FAILURE", "module_stderr": "no python"}, "MODULE FAILURE\nno python"),
        ({"msg": "One or more items failed", "results": [{"msg": "fine"}, {"failed": True, "msg": "bad"}]}, "bad"),
        ({"msg": "No package", "results": ["Installed: a"]}, "No package"),
        ({"failed": True}, "The task failed without a message."),
        ({"msg": "hunter2", "_ansible_no_log": True}, results.HIDDEN),
        ({"results": [{"failed": True, "msg": "hunter2", "_ansible_no_log": True}]}, results.HIDDEN),
        (None, results.NO_OWN_FAILURE),
    ],
)
def test_cause(result, cause):
    assert results.cause_of(result) == cause


def test_a_long_cause_keeps_both_ends_and_survives_an_outer_rescue():
    cause = results.cause_of({"msg": "first " + "x" * 100_000 + " last"})
    assert len(cause) <= results.MAX_CAUSE_CHARACTERS
    assert cause.startswith("first ")
    assert cause.endswith(" last")
    assert results.cause_of({"msg": cause}) == cause


@pytest.mark.parametrize(
    ("result", "found"),
    [
        ({"daemonsets": [ROLLOUT]}, 1),
        ({"results": [{"daemonsets": [ROLLOUT]}, {"skipped": True}, {"daemonsets": [ROLLOUT]}]}, 2),
        ({"skipped": True}, 0),
        ({"daemonsets": [{"namespace": "a", "name": "b", "current": []}]}, 0),
        ({"daemonsets": [ROLLOUT], "_ansible_no_log": True}, 0),
    ],
)
def test_rollouts_are_found_in_any_shape_of_result(result, found):
    assert results.rollouts_of(result) == [ROLLOUT] * found


def test_nothing_but_the_rows_of_a_rollout_is_kept():
    result = {"daemonsets": [{**ROLLOUT, "manifest": "hunter2"}], "item": "hunter2", "invocation": "hunter2"}
    assert results.rollouts_of(result) == [ROLLOUT]
