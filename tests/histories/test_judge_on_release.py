"""The judge can fail: it finds a fault that release 4ff5656 is known to have."""

from histories.player import play
from histories.steps import EditTemplate, History, Release, Run, Setup


def test_it_catches_a_rollback_that_spreads_a_bad_template(cluster, released_collection):
    bad, careful = Release(images=("crash-late",)), {"batches": (1, "100%"), "soak": 3}
    steps = (Run(Release()), Run(bad, rollback=False, **careful), EditTemplate(), Run(bad, **careful))
    outcome = play(cluster, released_collection, History(Setup(), steps))
    report = outcome.report("left_canary")
    assert len(outcome.runs) == 3, report
    assert "promise 3: a rollback replaced the healthy" in report
    assert all(pod.is_bad for pod in outcome.timeline.at(outcome.runs[-1].settled).pods("first")), report
