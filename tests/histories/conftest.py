"""One control plane, and one process that has imported the collection, for all histories."""

import os

import pytest
from histories.cluster import running_cluster
from histories.player import play
from histories.tasks import RELEASE, collection_at, export

from support import paths


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("histories")) as running:
        yield running


@pytest.fixture(scope="session")
def collection():
    with collection_at(os.path.abspath(os.environ.get("UPKEEP_TEST_COLLECTION", paths.ROOT))) as start_task:
        yield start_task


@pytest.fixture(scope="session")
def released_collection(tmp_path_factory):
    if not (root := export(RELEASE, tmp_path_factory.mktemp("released"))):
        pytest.skip(f"This checkout lacks commit {RELEASE}.")
    with collection_at(root) as start_task:
        yield start_task


@pytest.fixture
def check(cluster, collection, request):
    """Plays a history, and fails if it breaks a promise."""

    def play_and_judge(history):
        outcome = play(cluster, collection, history)
        if outcome.violations:
            pytest.fail(outcome.report(request.node.name.removeprefix("test_history_")), pytrace=False)

    return play_and_judge
