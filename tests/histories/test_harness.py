"""What the histories cover, and what the judge may know. These need no cluster."""

import subprocess
import sys

import pytest
from histories import steps as s
from histories.generator import ALL, SAMPLE, generate, parse_seeds

from support import paths


@pytest.mark.parametrize("seeds", [SAMPLE, ALL])
def test_the_seeds_have_every_kind_of_step(seeds):
    text = "".join(repr(generate(seed)) for seed in parse_seeds(seeds))
    kinds = [f"s.{kind.__name__}(" for kind in s.Printed.__subclasses__()]
    releases = [
        "='rolled_back'",
        "='restarted'",
        "rollback=False",
        "images=('v",
        "'crash",
        "'missing",
        "mode=",
        "token=",
    ]
    assert [each for each in kinds + releases if each not in text] == []


def test_a_printed_history_is_the_python_that_makes_it():
    for seed in parse_seeds(ALL):
        assert eval(repr(generate(seed)), {"s": s}) == generate(seed)


def test_seeds_are_numbers_and_ranges():
    assert parse_seeds("17, 3-5,4") == [3, 4, 5, 17]


def test_the_judge_and_its_witnesses_load_nothing_of_the_collection():
    code = "import sys, histories.player; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=paths.ROOT / "tests", text=True).split()
    assert "histories.judge" in loaded
    assert [name for name in loaded if name.startswith(("ansible", "plugins"))] == []
