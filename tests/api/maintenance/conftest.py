import secrets

import pytest

from support.control_plane import ControlPlane
from support.rollout.api import Api
from support.upgrade.applications import Kubelets, Shop
from support.upgrade.simulated import SimulatedCluster


@pytest.fixture(scope="module")
def maintained_plane(tmp_path_factory):
    """A server of their own, as these tests replace every Node."""
    with ControlPlane(tmp_path_factory.mktemp("maintenance-api"), controllers=True) as plane:
        Kubelets(Api(plane.kubeconfig))
        yield plane


@pytest.fixture
def cluster(maintained_plane, tmp_path):
    return SimulatedCluster(maintained_plane, tmp_path)


@pytest.fixture
def shop(maintained_plane):
    shop = Shop(Api(maintained_plane.kubeconfig), f"shop-{secrets.token_hex(3)}")
    yield shop
    shop.close()
