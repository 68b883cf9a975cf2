"""The Markdown pages, as paths from the repository's root."""

from .paths import ROOT

PAGES = sorted(
    page.relative_to(ROOT).as_posix()
    for pattern in ("*.md", "docs/*.md", "roles/*/README.md", "examples/**/*.md")
    for page in ROOT.glob(pattern)
)
