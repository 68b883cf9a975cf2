"""Input past a limit is refused, in a process whose memory is capped."""

import json
import subprocess
import sys

import pytest
from manifest_helpers import THING, core, load_one

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20, 400 * 2**20))
sys.path[:] = json.loads(sys.argv[1])
from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._manifest.load import load_manifests
try:
    load_manifests(sys.argv[2], None, None)
except UpkeepError as error:
    print(error)
"""
VALUES, TEXT, DEPTH = "at most 1,000,000 keys and values", "at most 32 MiB of text", "more than 100 levels"


def aliases(first, copies, levels):
    return f"a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * copies}]\n" for n in range(levels))


def parameter_bomb():
    return template("x" * 2**20, "${A}" * 10_000)


def template(value, spec, copies=1, **fields):
    objects = [core("Thing", spec=spec)] * copies
    return json.dumps(core("Template", parameters=[{"name": "A", "value": value}], objects=objects, **fields))


PAST_A_LIMIT = {
    "alias bomb": (lambda: aliases("x", 10, 12), VALUES),
    "aliases of long text": (lambda: aliases("x" * 2**20, 10, 4), TEXT),
    "aliases under a repeated key": (lambda: aliases("x", 10, 12) + aliases("x", 10, 12), VALUES),
    "merge bomb": (lambda: f"a: &a {dict.fromkeys(range(5000), 1)}\nb:\n" + "- <<: *a\n" * 50_000, VALUES),
    "parameter bomb": (parameter_bomb, TEXT),
    "a Template's labels": (lambda: template("x" * 2**20, "", 40, labels={"a": "${A}"}), TEXT),
    "a parameter of wide characters": (lambda: template("\N{SNOWMAN}" * 2**18, "${A}" * 50), TEXT),
    "a parameter of many digits": (lambda: template("9" * 4000, ["${{A}}"] * 10_000), TEXT),
    "a parameter of many values": (lambda: template(json.dumps([1] * 5000), ["${{A}}"] * 5000), VALUES),
    "a deep parameter": (lambda: template("[" * 99 + "]" * 99, [["${{A}}"]]), DEPTH),
    "a list's implied type": (lambda: json.dumps(core("A" * 2**20 + "List", items=[{}] * 40)), TEXT),
    "many values": (lambda: "[" + "[]," * 8_000_000 + "1]", VALUES),
    "deep aliases": (lambda: aliases("x", 1, 2000), DEPTH),
    "deep yaml": (lambda: "- " * 1_000_000, DEPTH),
    # Newer versions of libyaml refuse this themselves, in other words.
    "deep json": (lambda: "[" * 100_000 + "]" * 100_000, " nest"),
    "large file": (lambda: "#" * (32 * 2**20 + 1), TEXT),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_refused_under_a_memory_cap(tmp_path, case):
    make, message = PAST_A_LIMIT[case]
    path = tmp_path / "app.yaml"
    path.write_text(make())
    said = subprocess.check_output([sys.executable, "-c", CAPPED, json.dumps(sys.path), path], text=True, timeout=120)
    assert said.startswith(str(path))
    assert message in said


def test_a_template_counts_as_what_it_becomes():
    assert len(load_one(template("x" * 20 * 2**20, "${A}"))["spec"]) == 20 * 2**20


def test_nesting_at_the_limit_is_accepted():
    nested = "[" * 99 + "]" * 99
    assert load_one(f"{THING}spec: {nested}")["spec"] == json.loads(nested)
