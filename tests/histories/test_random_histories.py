"""Seeded histories keep the promises. docs/histories.md says how to play others than the sample."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from histories.generator import generate, parse_seeds
from histories.player import play

SAMPLE = "0-11"
SEEDS = parse_seeds(os.environ.get("UPKEEP_TEST_HISTORIES") or SAMPLE)
SIDE_BY_SIDE = 16  # a history mostly waits


@pytest.fixture(scope="module")
def outcomes(cluster, collection, request):
    chosen = [item.callspec.params["seed"] for item in request.session.items if item.module is request.module]
    pool = ThreadPoolExecutor(SIDE_BY_SIDE)
    yield {seed: pool.submit(play, cluster, collection, generate(seed)) for seed in chosen}
    pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_history_keeps_the_promises(outcomes, seed):
    outcome = outcomes[seed].result()
    if outcome.violations:
        pytest.fail(outcome.report(seed), pytrace=False)
