"""Histories that once broke a promise. They are written out, so that a change to the generator cannot lose them."""

import pytest
from histories import steps as s

HISTORIES = {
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
