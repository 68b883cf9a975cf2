"""The tarball's contents, and the checks that Galaxy, the documentation site and AWX's image builder make."""

import shutil
import tarfile
from pathlib import Path

import pytest

from support import environments, installs
from support.paths import ROOT

SHIPPED = {
    *("CHANGELOG.md", "FILES.json", "LICENSE", "MANIFEST.json", "README.md", "requirements.txt"),
    *("docs", "examples", "meta", "playbooks", "plugins", "roles"),
}
# The sanity tests that download nothing.
SANITY_TESTS = [
    *("action-plugin-docs", "compile", "empty-init", "ignores", "line-endings", "no-assert", "no-get-exception"),
    *("no-illegal-filenames", "no-smart-quotes", "replace-urlopen", "shebang", "symlinks"),
    *("use-argspec-type-path", "use-compat-six"),
]


@pytest.fixture(scope="module")
def publishing():
    return environments.bin_dir("publishing")


def names_in(tarball):
    with tarfile.open(tarball) as archive:
        return set(archive.getnames())


def test_the_tarball_holds_the_product_and_nothing_else(tarball):
    assert {Path(name).parts[0] for name in names_in(tarball)} == SHIPPED
    assert tarball.stat().st_size < 2_000_000


def test_what_working_in_a_checkout_leaves_behind_stays_out_of_the_tarball(tmp_path):
    source = tmp_path / "source"
    litter = [
        ".venv/bin/python",
        ".mypy_cache/data",
        "build/logs/unit.log",
        "upkeep-cluster-0.0.1.tar.gz",
        "upkeep-reports/latest.json",
        "plugins/action/__pycache__/x.pyc",
        "examples/awx/upkeep-reports/latest.json",
        "examples/awx/.ansible/lock",
        "tests/cluster/kubeconfig",
    ]
    for name in [*litter, "README.md", "plugins/action/kept.py"]:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).touch()
    shutil.copy(ROOT / "galaxy.yml", source)

    names = names_in(installs.build(tmp_path / "out", source))

    assert "plugins/action/kept.py" in names
    assert names.isdisjoint(litter), names.intersection(litter)


def test_galaxy_would_import_it(tarball, publishing, tmp_path):
    config = tmp_path / "importer.cfg"
    config.write_text("[galaxy-importer]\nRUN_ANSIBLE_LINT = False\n")  # `make lint` runs it, with a stricter profile
    command = ["python", "-m", "galaxy_importer.main", tarball]
    output = installs.run(*command, bin_dir=publishing, cwd=tmp_path, GALAXY_IMPORTER_CONFIG=config)
    assert "completed successfully" in output
    assert "ERROR" not in output


def test_the_documentation_site_would_accept_it(installed, publishing):
    command = ["antsibull-docs", "lint-collection-docs", "--plugin-docs", installed]
    assert installs.run(*command, bin_dir=publishing).strip() == ""


def test_an_execution_environment_gets_our_libraries(installed):
    found = installs.run("ansible-builder", "introspect", installed.parents[2])
    for library in ("kubernetes", "openshift", "ruamel.yaml"):  # ansible-core brings the others
        assert f"'{library}>=" in found


@pytest.mark.parametrize("core", ["oldest", "newest"])
def test_sanity(installed, core, tmp_path):
    copy = shutil.copytree(installed, tmp_path / "ansible_collections" / "upkeep" / "cluster")
    (copy / "tests").mkdir()
    shutil.copy(ROOT / "tests" / "config.yml", copy / "tests")
    # 2.16 forbids a docstring in the __init__.py of module_utils. Later releases allow it.
    tests = [f"--test={name}" for name in SANITY_TESTS if (core, name) != ("oldest", "empty-init")]
    command = ["ansible-test", "sanity", "--local", "--python=3.12", *tests]
    # It keeps a virtual environment under HOME, which would outlive the cache that holds its Python.
    output = installs.run(*command, bin_dir=environments.bin_dir(core), cwd=copy, HOME=tmp_path)
    assert output.count("Running sanity test") == len(tests)
