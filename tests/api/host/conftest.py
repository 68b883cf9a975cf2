import pytest

from support import long_downloads, paths, tools
from support.scratch_host import ScratchHost
from support.scratch_host.packages import Apt, Dnf


@pytest.fixture
def host(tmp_path):
    with ScratchHost(tmp_path, tools.bin_dir(paths.NEW).parent, long_downloads.dnf_packages()) as host:
        yield host


@pytest.fixture
def apt(host):
    return Apt(host)


@pytest.fixture
def dnf(host):
    return Dnf(host, long_downloads.dnf_packages())


@pytest.fixture(params=["apt", "dnf"])
def manager(request):
    return request.getfixturevalue(request.param)
