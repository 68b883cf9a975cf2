"""What YAML and JSON text means, however it was saved."""

import json

import pytest
import yaml
from manifest_helpers import THING, core, daemonset, load, load_one, refusal

from ansible_collections.upkeep.cluster.plugins.module_utils._manifest.load import load_manifests

OBJECTS = [core("ConfigMap", data={"motd": "Grüße 世界 🚀\n{{ not_templated }}\n"}), daemonset()]
CLEAN = yaml.safe_dump_all(OBJECTS, allow_unicode=True)
AS_LIST = {"apiVersion": "v1", "kind": "List", "metadata": {"resourceVersion": ""}, "items": OBJECTS}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("on", True), ("y", True), ("No", False), ("'on'", "on"), ("oN", "oN")],
        *[("0644", 420), ("0o644", 420), ("0x1F", 31), ("089", 89), ("1_000", 1000), ("_1", "_1")],
        *[("1e3", 1000), ("1.0", 1), ("1.10", 1.1), (".5", 0.5), ("1e400", "1e400"), ("9" * 5000, "9" * 5000)],
        *[("=", "="), ("<<", "<<"), ("12:30", "12:30"), ("2001-01-01", "2001-01-01"), ("1.2.3", "1.2.3")],
        *[("!!str 1", "1"), ("!!int '1'", 1), ("!!binary aGk=", "hi")],
        ("{on: a, 0644: b, 1.50: c, 1e6: d}", {"true": "a", "420": "b", "1.5": "c", "1e+06": "d"}),
        ("{a: ~, b: {}, c: [null]}", {"b": {}, "c": [None]}),
        ("[&x {a: 1}, {<<: *x, b: 2}]", [{"a": 1}, {"a": 1, "b": 2}]),
        ("{a: 1, <<: [{a: 2}, {a: 3}]}", {"a": 2}),
        ("|\n  no final newline", "no final newline\n"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_values_mean_what_they_mean_to_kubectl(text, value):
    assert repr(load_one(f"{THING}spec: {text}")["spec"]) == repr(value)


SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16 from PowerShell": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "joined files with marks": CLEAN.replace("---\n", "---\n\ufeff").encode("utf-8-sig"),
    "helm": f"---\n# Source: empty.yaml\n---\n\n---\n# Source: a.yaml\n{CLEAN}...\n---\n{{}}\n---".encode(),
    "list": yaml.safe_dump(AS_LIST).encode(),
    "json list": json.dumps(AS_LIST, indent="\t").encode(),
    "json array": json.dumps(OBJECTS).encode("utf-8-sig"),
    "json stream": "\n".join(map(json.dumps, OBJECTS)).encode(),
    "flow style": yaml.safe_dump_all(OBJECTS, default_flow_style=True).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_equals_a_clean_one(tmp_path, form):
    (tmp_path / "app.yaml").write_bytes(SAVED[form])
    assert load(src=tmp_path / "app.yaml") == (OBJECTS, [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: b: hunter2", "line 4, column 5: not valid YAML"),
        ("a:\n\tb: hunter2", "Indent with spaces"),
        ('a: "hunter2\n\n', "starts on line 4"),
        ("a: é\nb: hunter2\x00", "line 5: not valid YAML"),
        ("a:\xa0hunter2\nb: c", "Line 4 has a no-break space"),
        ("a:\n\xa0\xa0b: hunter2", "line 5: the indent has a no-break space"),
        ("```", "Remove Markdown fences"),
        ("a: *hunter2", "line 4: an alias has no complete anchor"),
        ("a: &x [*x]", "line 4: an alias has no complete anchor"),
        ("a: !hunter2", "line 4: unknown YAML tag"),
        ("a: !!python/name:os.getcwd ''", "line 4: unknown YAML tag"),
        ("a: !vault hunter2", "in Ansible variables only"),
        ("a: !!int hunter2", "does not fit its tag !!int"),
        ("a: !!binary /w==", "not UTF-8 text"),
        ("a: {{ hunter2 }}", "line 4: a key must be text. Manifests are not templated"),
        ("<<: hunter2", "line 4: << takes a mapping"),
        ("a: .inf", ".inf and .nan"),
        ("kind: Other", "line 4: kind appears twice. Put a line with ---"),
        (THING, "line 4: apiVersion appears twice"),
        ("---\nhunter2", "document 2 (line 5) is plain text"),
        ("---\n---\napiVersion: v1\nKind: Secret", "document 2 (line 6): kind is missing"),
    ],
)
def test_bad_text_names_its_place_and_no_value(tmp_path, text, message):
    (tmp_path / "app.yaml").write_text(THING + text)
    said = refusal(src=tmp_path / "app.yaml")
    assert said.startswith(str(tmp_path / "app.yaml"))
    assert message in said
    assert "hunter2" not in said


def test_a_repeated_key_warns_only_when_a_value_is_lost():
    (body,), warnings = load(f"{THING}spec:\n  a: 1\n  a: 1\n  b: 1\n  b: 2")
    assert body["spec"] == {"a": 1, "b": 2}
    assert warnings == ["definition, line 8: a key appears twice in one mapping; its last value is used."]


def test_warnings_are_bounded():
    _, warnings = load(THING + "".join(f"a: {number}\n" for number in range(101)))
    assert warnings[20:] == ["The manifests gave 80 more warnings."]


def test_aliases_share_nothing():
    first, second = load_one(f"{THING}spec: [&x {{a: 1}}, *x]")["spec"]
    assert first == second
    assert first is not second


def test_items_of_a_typed_list_take_its_type():
    typed = {"apiVersion": "v1", "kind": "ConfigMapList", "items": [{"metadata": {"name": "a"}}]}
    assert load_one(typed) == core("ConfigMap")


def test_a_kind_that_only_ends_in_list_is_an_object():
    assert load_one(THING.replace("Thing", "AllowList"))["kind"] == "AllowList"


def test_a_folder_is_read_in_order_of_name(tmp_path):
    for name in ("b.json", "a.YML", "c.yaml", ".hidden.yaml", "c.yaml.bak", "README.md"):
        (tmp_path / name).write_text(json.dumps(core("ConfigMap", name)))
    (tmp_path / "empty.yaml").write_text("# nothing\n")
    (tmp_path / "old").mkdir()
    documents, warnings = load_manifests(str(tmp_path), None, None)
    assert [document.source for document in documents] == [str(tmp_path / n) for n in ("a.YML", "b.json", "c.yaml")]
    assert warnings == [f"{tmp_path}: subfolders are not read (old)."]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.txt", b"", "holds no .yaml, .yml or .json file"),
        ("a.yaml", b"# nothing\n---\n", "holds no objects"),
        ("a.yaml", b"apiVersion: v1\nkind: List\nitems:\n", "holds no objects"),
        ("a.yaml", "a: b\nc: Grüße".encode("cp1252"), "a.yaml, line 2: not UTF-8"),
        ("a.yaml", b"$ANSIBLE_VAULT;1.1;AES256\n6162", "a.yaml is encrypted"),
        ("a.json", b'{"kind": "Secret",\n "a": 1 "b": 2}', "a.json, line 2"),
        ("a.json", b'{"a": "\\ud83d"}', "not valid Unicode"),
        ("Kustomization.YAML", b"resources: []", "Name it kustomization.yaml"),
        ("Chart.yaml", b"name: agent", "Give it as `chart_ref`"),
    ],
)
def test_unusable_files_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert message in refusal(src=tmp_path)


def test_src_must_name_something(tmp_path):
    assert refusal(src=tmp_path / "x.yaml") == f"Cannot read {tmp_path}/x.yaml: No such file or directory."
    assert refusal(src="").startswith("src is empty")
