"""A kill at any write of a release is finished or undone by the next run."""

from support.rollout.fleet import FEW
from support.rollout.kills import KillAtEveryWrite
from support.rollout.objects import V1, V2, only_on, settings
from support.rollout.releases import deployment, hook, job, pods_of, running, service

ONE = {"replicas": 1}
OLD = [settings(), service(name="old"), deployment(spec=ONE), job(), only_on(FEW[0])]
NEW = [settings("two"), service(name="new"), deployment(V2, spec=ONE), job(V2), only_on(FEW[0], V2)]
HOOK = hook(job(name="before", config=None), "pre-upgrade")
TASK = {"release": "suite", "soak": 0}


def assert_all_end_with(results, image, mode, services):
    for case, result in results:
        where = (case.killed_at, result.get("msg"))
        assert [running(case, name) for name in ("controller", "migrate", "agent")] == [[image]] * 3, where
        assert (pods_of(case, "controller")[0]["status"]["message"], case.mode()) == (mode, mode), where
        assert case.names("Service") == services, where
        assert not [name for name in case.names("ConfigMap") if "lock" in name], where


def test_of_an_upgrade_with_a_hook_and_pruning(fleet, new_player):
    with KillAtEveryWrite(fleet[1], new_player, lambda case: None, first=OLD, definition=[*NEW, HOOK], **TASK) as runs:
        hooks = {case: case.get("Job", "before") for case in runs.cases}
        results = runs.again()
        assert_all_end_with(results, V2, "two", ["new"])
        assert {(result["failed"], result["revision"]) for _, result in results} == {(False, 2)}
        assert all(
            each["metadata"]["uid"] == case.get("Job", "before")["metadata"]["uid"]
            for case, each in hooks.items()
            if each
        )


def test_of_a_failure_and_its_rollback(fleet, new_player):
    bad = [*NEW[:2], deployment(mode="crash", spec=ONE), *NEW[3:]]
    with KillAtEveryWrite(fleet[1], new_player, lambda case: None, first=OLD, definition=bad, **TASK) as runs:
        results = runs.again(state="rolled_back", **TASK)
        assert_all_end_with(results, V1, "one", ["old"])
        # A run that was killed before its journal has nothing to undo.
        assert all("has only revision 1" in result["msg"] for _, result in results if result["failed"])
        assert sum(result["rolled_back"] for _, result in results) > len(results) / 2
