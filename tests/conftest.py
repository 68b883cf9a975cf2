"""Makes this checkout importable as the collection, whatever its folder is called, and holds the shared fixtures."""

import os
import sys

import pytest

from support import paths, tools
from support.control_plane import ControlPlane
from support.kubectl import Kubectl

paths.prepare()
sys.path.insert(0, str(paths.COLLECTIONS))
os.environ["ANSIBLE_COLLECTIONS_PATH"] = str(paths.COLLECTIONS)
os.environ["ANSIBLE_CONFIG"] = str(paths.ROOT / "tests" / "ansible.cfg")
# Halves what a small API server, and each kubectl, cost to start and to keep.
os.environ |= {"GOGC": "400", "GOMAXPROCS": "1"}


@pytest.fixture(scope="session")
def api_server(tmp_path_factory):
    """A current API server with no controllers. Tests share it, so each keeps to its own namespace."""
    with ControlPlane(tmp_path_factory.mktemp("api")) as plane:
        yield plane


@pytest.fixture(scope="session")
def legacy_api_server(tmp_path_factory):
    """The same for a server that, like OpenShift 3.11's, has no server-side apply and no dry run."""
    with ControlPlane(tmp_path_factory.mktemp("legacy-api"), tools.LEGACY) as plane:
        yield plane


@pytest.fixture(scope="session")
def kind():
    """kubectl for the kind cluster. Never the user's own cluster."""
    if "UPKEEP_TEST_INVENTORY" not in os.environ:
        pytest.fail("This test needs the kind cluster: tests/cluster/cluster run pytest ...", pytrace=False)
    return Kubectl(os.environ["KUBECONFIG"])


@pytest.fixture(scope="session")
def oc():
    return tools.bin_dir("oc") / "oc"


@pytest.fixture(scope="session")
def samples():
    if not paths.SAMPLES.is_dir():
        pytest.skip("The public samples are not part of the repository, and ../shared/samples is absent.")
    return paths.SAMPLES
