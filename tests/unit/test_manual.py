"""The manual's links and size. tests/api/manual/ runs its commands."""

import re

import pytest

from support.manual import PAGES
from support.paths import ROOT


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_a_missing_page_or_anchor_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# With `--limit`\n```sh\n# comment\n```\n")
    links = ["a.md", "#with---limit", "b.md", "a.md#limit", "#comment"]
    assert [link for link in links if leads_somewhere(link, page)] == links[:2]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(ROOT / page))
    assert [link for link in links if not leads_somewhere(link, ROOT / page)] == []


def test_pages_that_the_code_names_exist():
    folders = ("examples", "playbooks", "plugins", "roles", "tests")
    files = [path for folder in folders for end in ("py", "yml", "yaml") for path in ROOT.glob(f"{folder}/**/*.{end}")]
    named = {link for path in files for link in re.findall(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?", path.read_text())}
    assert named
    assert [link for link in named if not leads_somewhere(link, ROOT / "README.md")] == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in PAGES if page.startswith("docs/") and f"({page}" not in readme] == []


def test_each_guarantee_names_a_test_that_exists():
    rows = re.findall(r"(?m)^\| \*\*.*", (ROOT / "docs/guarantees.md").read_text())
    assert rows
    for row in rows:
        names = re.findall(r"`(\w+)`", row.split("|")[-2])
        assert names, row
        assert [name for name in names if not any(ROOT.glob(f"tests/**/test_{name}.py"))] == []


def test_the_manual_stays_short():
    assert sum(len(page.read_text().split()) for page in ROOT.glob("docs/*.md")) <= 15_000
    assert len((ROOT / "README.md").read_text().splitlines()) <= 85
