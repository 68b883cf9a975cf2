"""Seeded histories keep the promises. docs/testing.md says how to play others than the sample."""

import os

import pytest
from histories.generator import SAMPLE, generate, parse_seeds

SEEDS = parse_seeds(os.environ.get("UPKEEP_TEST_HISTORIES") or SAMPLE)


@pytest.mark.parametrize(("seed", "history"), [pytest.param(seed, generate(seed), id=str(seed)) for seed in SEEDS])
def test_a_history_keeps_the_promises(seed, outcome):
    if outcome.violations:
        pytest.fail(outcome.report(f"seed {seed}"), pytrace=False)
