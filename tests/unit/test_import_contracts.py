"""`make lint` shows that the contracts in .importlinter are kept. This shows that each of them can be broken."""

import configparser
import re
import shutil
import subprocess
import sys
from pathlib import Path

from support.paths import ROOT

# For each contract: a folder, and an import that it must not make.
WRONG = {
    "plugins": ("module_utils/_kube", "from ...plugin_utils._host import files"),
    "relative": ("action", "import ansible_collections.upkeep.cluster"),
    "module-utils": ("module_utils/_manifest", "from .._kube import client"),
    "rollout": ("module_utils/_rollout/planning", "from ..execution import apply"),
    "pure": ("module_utils/_rollout/output", "from .. import reader"),
    "plugin-utils": ("plugin_utils/_host", "from .._components.base import run"),
    "host": ("plugin_utils/_host", "from ...module_utils._kube import objects"),
    "components": ("plugin_utils/_components/broker", "from ..recycler import plan"),
    "through-the-module": ("plugin_utils/_report", "from ...module_utils._rollout import engine"),
}


def test_a_wrong_import_breaks_each_contract(tmp_path):
    shutil.copytree(ROOT / "plugins", tmp_path / "plugins", ignore=shutil.ignore_patterns("__pycache__"))
    contracts = configparser.ConfigParser()
    contracts.read(ROOT / ".importlinter")
    assert contracts.sections()[1:] == [f"importlinter:contract:{name}" for name in WRONG]
    for number, (folder, statement) in enumerate(WRONG.values()):
        (tmp_path / "plugins" / folder / f"wrong{number}.py").write_text(statement)
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache", "--config", ROOT / ".importlinter"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (run.returncode, f"0 kept, {len(WRONG)} broken" in run.stdout) == (1, True), run.stdout
    assert set(re.findall(r"wrong(\d+)", run.stdout)) == set(map(str, range(len(WRONG))))
