from datetime import datetime

import pytest
import yaml

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.plugin_utils._inventory.settings import read_settings
from ansible_collections.upkeep.cluster.plugins.plugin_utils._inventory.stop_time import stop_time

STARTED = datetime.fromisoformat("2027-03-27T22:00:00+00:00").timestamp()


def read(line):
    return read_settings(yaml.safe_load(line).get, "kubeadm")


@pytest.mark.parametrize(
    ("typed", "hours"),
    [
        ("2h", 2),
        ("1h30m", 1.5),
        ("1h 30 min", 1.5),
        ("1.5H", 1.5),
        ("90m", 1.5),
        ("1800s", 0.5),
        ("'1800'", 0.5),
        ("2027-03-28T05:00Z", 7),
        ("2027-03-28T05:00:00+02:00", 5),
        ("2027-03-28 05:00 UTC", 7),
        ("2027-03-27 20:00:00 -05", 3),
        ("2027-03-27T21:00Z", -1),
        ("23:00Z", 1),
        ("5:00 +0100", 6),
        ("05:00 Europe/Oslo", 5),  # summer time begins in that night
    ],
)
def test_the_time_to_stop(typed, hours):
    assert stop_time(read(f"upkeep_stop_at: {typed}").stop_at, STARTED) == STARTED + hours * 3600


@pytest.mark.parametrize(
    "typed",
    [
        "22:30",
        "'05:00'",
        "2027-03-28T05:00:00",
        "2027-03-28",
        "1h30",
        "-1h",
        "25:00Z",
        "05:00 Mars/Base",
        "05:00 ../x",
        "soon",
        "true",
        "[1h]",
    ],
)
def test_a_time_that_could_mean_several_or_none_is_refused(typed):
    with pytest.raises(UpkeepError, match="upkeep_stop_at is"):
        read(f"upkeep_stop_at: {typed}")


@pytest.mark.parametrize(
    "typed", ["[shop/web, 'ci-*/*']", "shop/web, ci-*/*", "shop/web ci-*/*", "\"['shop/web', 'ci-*/*']\""]
)
def test_ignored_workloads(typed):
    assert read(f"upkeep_ignore_workloads: {typed}").ignored_workloads == ["shop/web", "ci-*/*"]


@pytest.mark.parametrize(
    "line", ["upkeep_ignore_workloads: web", "upkeep_ignore_workloads: a/deploy/b", "upkeep_wait_timeout: 0"]
)
def test_a_value_that_would_do_nothing_is_refused(line):
    with pytest.raises(UpkeepError, match=line.partition(":")[0]):
        read(line)
