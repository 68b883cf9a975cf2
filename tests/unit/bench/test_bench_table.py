"""A target is met only if every run meets it."""

import pytest
from bench import table
from bench.contenders import Sample


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        ([10, 13, 24], (True, "the worst run is 0.5 s under its limit")),
        ([10, 14, 10], (False, "the worst run is 0.5 s over its limit")),
    ],
)
def test_the_worst_run_decides_against_the_baseline_of_its_turn(seconds, expected):
    assert table.keeps_pace([Sample(each) for each in seconds], [Sample(10), Sample(10), Sample(20)]) == expected


def test_a_ratio_shows_its_range():
    ours, theirs = [Sample(1, 10), Sample(4, 10), Sample(3, 10)], [Sample(2, 100), Sample(2, 50), Sample(4, 20)]
    assert table.times(ours, theirs) == "0.75 x (0.50 to 2.00)"
    assert table.times(ours, theirs, "mebibytes") == "0.20 x (0.10 to 0.50)"
