"""A role's argument spec neither applies its defaults nor is checked against them, so they can drift apart."""

import pytest
import yaml

from support.paths import ROOT

ROLES = sorted(path.name for path in (ROOT / "roles").iterdir())


def read(role, name):
    path = ROOT / "roles" / role / name
    return (yaml.safe_load(path.read_text()) if path.exists() else None) or {}


def entry_points(role):
    return read(role, "meta/argument_specs.yml")["argument_specs"]


@pytest.mark.parametrize("role", ROLES)
def test_defaults_agree_with_the_argument_spec(role):
    defaults = read(role, "defaults/main.yml")
    options = [item for entry in entry_points(role).values() for item in entry.get("options", {}).items()]
    assert set(defaults) <= {name for name, _ in options}
    for name, option in options:
        assert option.get("default") == defaults.get(name), name


@pytest.mark.parametrize("role", ROLES)
def test_each_entry_point_exists(role):
    assert "main" in entry_points(role)
    for name in entry_points(role):
        assert (ROOT / "roles" / role / "tasks" / f"{name}.yml").is_file()
