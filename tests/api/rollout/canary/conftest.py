import pytest

from support.rollout.direct import Direct


@pytest.fixture
def task(case):
    return Direct(case)


@pytest.fixture(params=[None, "suite"], ids=["alone", "release"])
def isolating(request, case):
    """Tasks that isolate config, by the option or by default."""
    case.defaults |= {"release": request.param} if request.param else {"isolate_config": True}
    return Direct(case)
