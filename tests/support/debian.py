"""Debian's packages, fetched on first use and installed nowhere on this machine."""

import subprocess
import tempfile
import zlib
from pathlib import Path

from . import tools
from .paths import CACHE

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def download(release, *command):
    """The folder with the .deb files that an apt-get command fetches from a release, as if nothing were installed."""
    folder = CACHE / "debian" / f"{release}-{zlib.crc32(repr(command).encode()):08x}"
    with tools.building(folder) as needed, tempfile.TemporaryDirectory() as scratch:
        if needed:
            folder.mkdir()
            Path(scratch, "lists/partial").mkdir(parents=True)
            Path(scratch, "sources.list").write_text(f"deb [signed-by={KEYRING}] {_mirror()} {release} main\n")
            settings = {
                "Dir::Etc::SourceList": f"{scratch}/sources.list",
                "Dir::Etc::SourceParts": "/dev/null",
                "Dir::State": scratch,
                "Dir::State::Status": "/dev/null",
                "Dir::Cache": scratch,
                "Dir::Cache::Archives": folder,
                "Acquire::Languages": "none",
                "APT::Install-Recommends": "false",
                "APT::Sandbox::User": "root",
            }
            apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
            subprocess.run([*apt, "update", "--error-on=any"], check=True)
            subprocess.run([*apt, "--download-only", *command], cwd=folder, check=True)
    return folder


def _mirror():
    command = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", "Release: bookworm"]
    mirrors = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    assert mirrors, "apt has no source for Debian 12 (bookworm)"
    return mirrors[0]
