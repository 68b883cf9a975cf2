"""Histories that once broke a promise. They are written out, so that a change to the generator cannot lose them."""

import pytest
from histories import steps as s

NEXT, LATE = s.Release(images=("v2",)), s.Release(images=("crash-late",))
CAREFUL = {"batches": (1, "100%"), "soak": 3}


def after_install(*steps):
    return s.History(s.Setup(nodes=4), (s.Run(s.Release()), *steps))


def meeting(event, act, release=NEXT, **options):
    return s.Run(release, during=(s.At(event, 1, act),), **CAREFUL | options)


HISTORIES = {
    "edit after a canary was left": after_install(
        s.Run(LATE, rollback=False, **CAREFUL), s.EditTemplate(), s.Run(LATE, **CAREFUL)
    ),
    "edit after a kill": after_install(meeting("soak", s.Kill(), LATE), s.EditTemplate(), s.Run(LATE, **CAREFUL)),
    "crash while suspended": after_install(meeting("soak", s.Suspend(5, (s.BreakPods(),)))),
    "crash while cut off": after_install(meeting("soak", s.CutOff(5, (s.BreakPods(),)))),
    "soak after a suspension": after_install(meeting("soak", s.Suspend(6))),
    "canary leaves": after_install(meeting("pod", s.NodeLeaves(), LATE, max_unavailable=4)),
    "canary dies": after_install(meeting("pod", s.NodeDies(), max_unavailable=4)),
    "old pods turn unready": after_install(meeting("pod", s.BreakPods(which="old", how="unready"), LATE)),
    "a restart that no pod followed": s.History(
        s.Setup(strategies=("OnDelete",)),
        (s.Run(s.Release()), s.RolloutRestart(), s.Run(LATE, **CAREFUL)),
    ),
    "a failure between the config and the pods that others had rolled onto an edit": s.History(
        s.Setup(release=True),
        (
            s.Run(s.Release()),
            s.EditConfig("MODE"),
            s.RolloutRestart(),
            s.Run(s.Release(controller="crash2"), rollback=False),
            s.Run(s.Release()),
        ),
    ),
    "info after the strategy of a failed rollout was put back": s.History(
        s.Setup(),
        (
            s.Run(release=s.Release()),
            s.Run(release=s.Release(images=("missing2",)), batches=(1, "100%"), rollback=False),
            s.RevertStrategy(),
            s.Run(release=s.Release(images=("missing2",)), state="rolled_back"),
        ),
    ),
}


@pytest.mark.parametrize(("name", "history"), HISTORIES.items(), ids=list(HISTORIES))
def test_a_history_keeps_the_promises(name, outcome):
    if outcome.violations:
        pytest.fail(outcome.report(name), pytrace=False)
