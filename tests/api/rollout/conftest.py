"""Real API servers, controllers and schedulers; the kubelets are simulated."""

import pytest

pytest.register_assert_rewrite("support.rollout")

from support import paths, tools  # noqa: E402
from support.rollout.case import Case  # noqa: E402
from support.rollout.fixtures import kept_players, new_player, player  # noqa: E402, F401
from support.rollout.fleet import simulated_fleet  # noqa: E402


@pytest.fixture(scope="session")
def fleet(tmp_path_factory):
    with simulated_fleet(tmp_path_factory.mktemp("fleet"), paths.OLD) as running:
        yield running


@pytest.fixture(scope="session")
def legacy_fleet(tmp_path_factory):
    with simulated_fleet(tmp_path_factory.mktemp("legacy-fleet"), tools.LEGACY) as running:
        yield running


@pytest.fixture
def plane(fleet):
    return fleet[0]


@pytest.fixture
def case(fleet, player):  # noqa: F811
    with Case(fleet[1], player, soak=0, wait_timeout=60) as case:
        yield case


@pytest.fixture
def legacy_case(legacy_fleet, player):  # noqa: F811
    with Case(legacy_fleet[1], player, soak=0, wait_timeout=60) as case:
        yield case


@pytest.fixture(params=["case", "legacy_case"], ids=["current", "legacy"])
def either_case(request):
    return request.getfixturevalue(request.param)
