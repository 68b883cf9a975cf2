"""The judge finds the faults that release 4ff5656 is known to have, and none where that release is right."""

from dataclasses import replace

import pytest
from histories.judge import Judge
from histories.observations import STORED, Timeline
from histories.steps import At, EditTemplate, History, NameConfig, Release, RevertStrategy, Run, Setup

PLAYS_RELEASE = True
INSTALL, MISSING = Run(Release()), Release(images=("missing2",))
# Only the canary stands between this release and the three nodes.
BAD = Run(MISSING, batches=(1, "100%"), max_unavailable=3)
LEFT_CANARY = History(Setup(), (INSTALL, replace(BAD, rollback=False), EditTemplate(), BAD))
UNDISTURBED = History(
    Setup(),
    (
        INSTALL,
        Run(Release(), state="restarted"),
        Run(Release(mode="m2"), batches=(1, "100%"), soak=1),
        Run(Release(mode="m2"), state="rolled_back"),
        Run(MISSING),
        INSTALL,
    ),
)
FAULTS = {
    "promise 1: info says `held: True`": History(
        Setup(), (INSTALL, Run(MISSING, rollback=False), RevertStrategy(), INSTALL)
    ),
    "promise 4: it undid someone else's team/edit": History(
        Setup(strategies=("OnDelete", "OnDelete")),
        (
            Run(Release(images=("v1", "v1"))),
            Run(Release(images=("v2", "missing2")), during=(At("pod", 1, EditTemplate("second")),)),
        ),
    ),
    "promise 6: it deleted settings-2": History(
        Setup(), (INSTALL, Run(replace(MISSING, config="settings-2"), during=(At("pod", 1, NameConfig()),)))
    ),
}


def judged(runs, timeline):
    judge = Judge(UNDISTURBED.setup)
    return {violation.promise for run in runs for violation in judge.run(run, timeline)}


@pytest.mark.parametrize("history", [LEFT_CANARY])
def test_it_catches_a_rollback_that_spreads_a_bad_template(outcome):
    report = outcome.report("left canary")
    bad_pods = [sum(pod.is_bad for pod in outcome.timeline.at(run.settled).pods("first")) for run in outcome.runs]
    assert bad_pods == [0, 1, 3], report
    assert 3 in {violation.promise for violation in outcome.violations}, report


@pytest.mark.parametrize(("fault", "history"), FAULTS.items(), ids=list(FAULTS))
def test_it_catches_another_known_fault(fault, outcome):
    assert any(str(each).startswith(fault) for each in outcome.violations), outcome.report("known fault")


@pytest.mark.parametrize("history", [UNDISTURBED])
class TestUndisturbedRuns:
    def test_they_raise_no_alarm(self, outcome):
        assert not outcome.violations, outcome.report("undisturbed")

    def test_it_would_catch_a_restart_that_nobody_asked_for(self, outcome):
        install, restart, *_ = outcome.runs
        assert judged([install, replace(restart, step=INSTALL)], outcome.timeline) == {2}

    def test_it_would_catch_a_change_without_a_lock(self, outcome):
        changes = [each for each in outcome.timeline.changes if not each.name.startswith(f"{STORED}lock-")]
        assert judged(outcome.runs, Timeline(changes)) == {5}
