"""A kill at every write of the runs that the tests on kind leave out. Simulated pods make that affordable."""

import pytest

from support.rollout.fleet import FEW
from support.rollout.kills import KillAtEveryWrite
from support.rollout.objects import MISSING_IMAGE, V1, V2, only_on, settings, with_selector

NODE = FEW[0]
OLD = [settings(), only_on(NODE)]
NEW = [settings("two"), only_on(NODE, V2)]
ROLLED_BACK = {"name": "agent", "state": "rolled_back", "soak": 0}


def install(*objects):
    def prepare(case):
        case.install(*objects)
        case.first_pod = case.pods()[NODE].uid

    return prepare


def assert_all_end_with(results, image, mode, failed=False, names=("agent",)):
    for case, result in results:
        assert result["failed"] == failed, (case.killed_at, result.get("msg"))
        assert (case.mode(), case.locks(), len(case.list("Pod"))) == (mode, [], len(names)), case.killed_at
        for name in names:
            state = case.image(name), case.images(name), case.strategy(name)
            assert state == (image, {NODE: image}, "RollingUpdate"), (case.killed_at, name, result.get("msg"))


def test_of_a_change_of_config_alone_on_the_old_server(legacy_fleet, new_player):
    """Once the config is written, nothing but the journal knows that the pods are stale."""
    with KillAtEveryWrite(legacy_fleet[1], new_player, install(*OLD), definition=[NEW[0], OLD[1]]) as runs:
        assert_all_end_with(runs.again(), V1, "two")
        assert [case.killed_at for case in runs.cases if case.pods()[NODE].uid == case.first_pod] == []
        assert_all_end_with(runs.again(**ROLLED_BACK), V1, "one")


def test_of_an_adoption(fleet, new_player):
    release = [NEW[0], with_selector(only_on(NODE, V2), role="new")]
    with KillAtEveryWrite(fleet[1], new_player, install(*OLD), definition=release, on_selector_change="adopt") as runs:
        assert_all_end_with(runs.again(), V2, "two")


@pytest.mark.parametrize(
    ("task", "outcome"),
    [({"definition": NEW}, (V2, "two")), ({"name": "agent", "state": "restarted"}, (V1, "one"))],
    ids=["from a definition", "by name"],
)
def test_of_a_recreate(fleet, new_player, task, outcome):
    """By name, only the journal holds the DaemonSet once it is deleted."""
    with KillAtEveryWrite(fleet[1], new_player, install(*OLD), strategy="recreate", **task) as runs:
        assert_all_end_with(runs.again(), *outcome)


def test_of_a_requested_rollback(fleet, new_player):
    with KillAtEveryWrite(fleet[1], new_player, install(*OLD), first=NEW, **ROLLED_BACK) as runs:
        assert_all_end_with(runs.again(), V1, "one")


def test_of_a_task_whose_second_daemonset_fails(fleet, new_player):
    old, new = [*OLD, only_on(NODE, name="second")], [*NEW, only_on(NODE, MISSING_IMAGE, name="second")]
    with KillAtEveryWrite(fleet[1], new_player, install(*old), definition=new) as runs:
        assert_all_end_with(runs.again(), V1, "one", failed=True, names=("agent", "second"))
