"""Virtual environments beside the checkout's own, made on first use. Usage: python -m support.environments NAME..."""

import subprocess
import sys
import zlib

from . import tools
from .paths import CACHE, ROOT

RUNTIME = (ROOT / "requirements.txt").read_text().split()
TESTS = ["pytest", "hypothesis"]
REQUIREMENTS = {
    # With the lowest version of each library that requirements.txt allows.
    "oldest": ["ansible-core~=2.16.0", *(line.replace(">=", "==") for line in RUNTIME), *TESTS],
    "newest": ["ansible-core", *RUNTIME, *TESTS],
    # What Galaxy and the documentation site check a collection with.
    "publishing": ["galaxy-importer", "antsibull-docs"],
}


def bin_dir(name):
    """The folder with `python` and `ansible-playbook` of one entry of REQUIREMENTS."""
    wanted = REQUIREMENTS[name]
    folder = CACHE / "venvs" / f"{name}-{zlib.crc32(repr(wanted).encode()):08x}"
    with tools.building(folder) as needed:
        if needed:
            subprocess.run([tools.bin_dir("python3.12") / "python", "-m", "venv", "--without-pip", folder], check=True)
            pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python"]
            subprocess.run([*pip, "install", "--quiet", "--no-compile", *wanted], check=True)
    return folder / "bin"


if __name__ == "__main__":
    for environment in sys.argv[1:] or REQUIREMENTS:
        print(bin_dir(environment))
