"""The report as one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from . import brief, charts, summary, wording
from .grid import key_of
from .model import Report, identity


def render_page(report: Report) -> str:
    page = templates().get_template("page.html.j2")
    return page.render(report=report, identity=identity(report), brief=brief.of(report))


def templates(*more_folders: Path) -> Environment:
    # Not Ansible's templar: values are escaped, and are never templates themselves.
    environment = Environment(
        loader=FileSystemLoader([Path(__file__).parent / "templates", *more_folders]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(charts=charts, summary=summary, wording=wording, key_of=key_of)
    return environment
