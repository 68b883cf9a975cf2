"""report-v1.json is what the first release wrote. Never regenerate it."""

import json
from dataclasses import replace
from pathlib import Path

from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.files import write_files
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.page import render_page
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.run_log import RunLog
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.summary import artifacts
from ansible_collections.upkeep.cluster.plugins.plugin_utils._report.table import render_table
from support.report_runs import RUN, failure, fleet_report, phase, report_of, rollout

VERSION_1 = json.loads(Path(__file__).with_name("report-v1.json").read_text())
DOCS = Path(__file__).parents[3] / "docs" / "formats.md"


def fields(value, path=""):
    """Every path in a report that has a value, with the value's JSON type."""
    if isinstance(value, dict):
        return {field for key, inner in value.items() for field in fields(inner, f"{path}.{key}")}
    if isinstance(value, list):
        return {field for inner in value for field in fields(inner, f"{path}[]")}
    return set() if value is None else {(path, "float" if type(value) is int else type(value).__name__)}


def todays_fields():
    failed = failure("localhost", "crashed", 1, rollouts=[rollout("x/y", a="failed")])
    return fields(fleet_report(3, daemonsets=3)) | fields({**report_of([failed]), "cluster_error": "refused"})


def test_a_version_1_report_is_still_read():
    assert "worker-0002 failed in drain" in render_table(VERSION_1, {})
    assert "budget shop/db allows none" in render_page(VERSION_1)
    assert artifacts(VERSION_1, {})["stale_daemonsets"] == ["team-0/agent"]


def test_no_field_of_version_1_is_dropped_or_retyped():
    assert report_of()["format_version"] == 1
    assert fields(VERSION_1) <= todays_fields()


def test_every_field_is_documented():
    names = {name for path, _ in todays_fields() for name in path.replace("[]", "").split(".") if name}
    assert [name for name in names if f"`{name}`" not in DOCS.read_text()] == []


def test_a_run_rewrites_its_own_files_and_keeps_earlier_ones(tmp_path):
    earlier = replace(RUN, directory=str(tmp_path / "new folder"))
    later = replace(earlier, started=RUN.started + 0.01)
    first = write_files(earlier, report_of(at=1), "page")
    write_files(later, report_of(at=2), "page")
    last = write_files(later, report_of(at=3), "page")
    folder = Path(earlier.directory)
    assert {str(path) for path in folder.iterdir() if not path.is_symlink()} == {*first.values(), *last.values()}
    assert json.loads((folder / "latest.json").read_text())["seconds"] == 3


def test_an_event_cut_short_by_an_interrupt_is_left_out(tmp_path):
    log = RunLog(tmp_path)
    log.add(phase("a", "line\u2028break\n", 0))
    with (tmp_path / "events.jsonl").open("a") as stream:
        stream.write('{"kind": "pha')
    assert log.events() == [phase("a", "line\u2028break\n", 0)]
