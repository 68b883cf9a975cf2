"""Only watched time counts."""

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._kube.clock import Moment, WatchedClock


@pytest.mark.parametrize(
    ("moment", "watching", "counted", "interrupted"),
    [
        (Moment(1, 1), True, 1, False),
        (Moment(1, 1), False, 0, False),
        (Moment(60, 60), True, 0, True),
        (Moment(1, 3600), True, 0, True),
        (Moment(1, -3600), True, 1, False),
    ],
    ids=["watching", "cut off", "suspended", "asleep", "wall clock set back"],
)
def test_a_tick(moment, watching, counted, interrupted):
    clock = WatchedClock(iter([Moment(0, 0), moment]).__next__)
    clock.tick(watching=watching)
    assert (clock.now, clock.was_interrupted) == (counted, interrupted)
