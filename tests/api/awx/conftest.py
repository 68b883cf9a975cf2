import contextlib
import itertools
import shutil

import pytest
from bench.clusters import Fleet

from support import awx
from support.control_plane import ControlPlane


@pytest.fixture(scope="module")
def simulated_nodes(tmp_path_factory):
    plane = ControlPlane(tmp_path_factory.mktemp("awx"), controllers=True)
    with plane, contextlib.closing(Fleet(plane, 3)) as fleet:
        yield fleet


@pytest.fixture
def fleet(simulated_nodes):
    """A real control plane with three simulated nodes, and nothing in its namespace."""
    simulated_nodes.kubelet.crashes = lambda pod: False
    simulated_nodes.clear()
    return simulated_nodes


@pytest.fixture
def project(tmp_path):
    """A copy of the example, whose manifests a test may edit."""
    return shutil.copytree(awx.EXAMPLE, tmp_path / "project")


@pytest.fixture
def launch(fleet, project, tmp_path):
    numbers = itertools.count()

    def launch_job(name, answers=None, *, token=None, **options):
        credential = awx.bearer_token_credential(fleet.plane, token or fleet.plane.tokens["admin"])
        return awx.launch(name, tmp_path / f"job-{next(numbers)}", credential, answers, project=project, **options)

    return launch_job
