import pytest

from support import installs


@pytest.fixture(scope="session")
def tarball(tmp_path_factory):
    return installs.build(tmp_path_factory.mktemp("build"))


@pytest.fixture(scope="session")
def installed(tarball, tmp_path_factory):
    """The collection's folder, installed from the tarball."""
    folder = tmp_path_factory.mktemp("installed")
    installs.install(tarball, folder)
    return folder / "ansible_collections" / "upkeep" / "cluster"
