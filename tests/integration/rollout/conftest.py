"""Cases on the kind cluster: one control plane and two workers."""

import pytest

pytest.register_assert_rewrite("support.rollout")

from support.rollout.api import Api  # noqa: E402
from support.rollout.case import Case  # noqa: E402
from support.rollout.fixtures import kept_players, new_player, player  # noqa: E402, F401


@pytest.fixture(scope="session")
def api(kind):
    return Api(kind.kubeconfig)


@pytest.fixture
def case(api, player):  # noqa: F811
    with Case(api, player) as case:
        yield case
