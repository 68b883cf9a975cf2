import pytest

from support.control_plane import ControlPlane
from support.upgrade.simulated import SimulatedCluster


@pytest.fixture(scope="session")
def upgrade_plane(tmp_path_factory):
    """A server of their own, as these tests replace every Node."""
    with ControlPlane(tmp_path_factory.mktemp("upgrade-api"), audit=True) as plane:
        yield plane


@pytest.fixture
def cluster(upgrade_plane, tmp_path):
    return SimulatedCluster(upgrade_plane, tmp_path)
