"""A kill at any write of a pause, or of the promotion of isolated config."""

from support.rollout.canaries import copied_modes, modes
from support.rollout.direct import Direct
from support.rollout.fleet import FEW
from support.rollout.kills import KillAtEveryWrite
from support.rollout.objects import on, settings
from support.rollout.releases import daemonset

TASK = {"isolate_config": True, "batches": [1, "100%"], "soak": 0}
NEW = [settings("two"), daemonset()]


def install(case):
    Direct(case).roll(settings(), daemonset(), **TASK)


def test_of_a_pause(fleet, new_player):
    with KillAtEveryWrite(fleet[1], new_player, install, definition=NEW, pause_after=1, **TASK) as runs:
        for case, result in runs.again():
            assert (result.get("paused"), modes(case)) == (True, on(FEW, "one") | {FEW[0]: "two"}), case.killed_at
        for case, _ in runs.again(name="agent", state="rolled_back", soak=0):
            assert (modes(case), case.mode(), copied_modes(case)) == (on(FEW, "one"), "one", ["one"]), case.killed_at


def test_of_a_promotion(fleet, new_player):
    def pause(case):
        install(case)
        Direct(case).roll(*NEW, pause_after=1, **TASK)
        case.canary = case.pods()[FEW[0]].uid

    with KillAtEveryWrite(fleet[1], new_player, pause, definition=NEW, **TASK) as runs:
        for case, result in runs.again():
            assert (result["failed"], modes(case), case.mode()) == (False, on(FEW, "two"), "two"), case.killed_at
            assert (case.pods()[FEW[0]].uid, case.strategy()) == (case.canary, "RollingUpdate"), case.killed_at
            assert "upkeep.cluster/paused" not in case.get("DaemonSet", "agent")["metadata"]["annotations"]
