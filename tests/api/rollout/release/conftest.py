import pytest

from support.rollout.direct import Direct


@pytest.fixture
def release(case):
    """Tasks for the release `suite`, without Ansible."""
    case.defaults["release"] = "suite"
    return Direct(case)
