"""A Secret's value in each spelling that a program may give it, and each way out of a task."""

import base64
import html
import json
import shlex
from urllib.parse import quote, quote_plus

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.upkeep.cluster.plugins.module_utils._errors import UpkeepError
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.output import diff
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.output.redaction import HIDDEN, Secrets
from ansible_collections.upkeep.cluster.plugins.module_utils._rollout.output.task_output import TaskOutput

# Its two ends stay as they are in every spelling, so they show whether it was struck.
AWKWARD = 'Zq7 <a&b> "it\'s" \\n %41+/é€😀\t&lt;Xw9'
PASSWORD = "Zq7@p/a\"s'Xw9"


def b64(text, encode=base64.b64encode):
    return encode(text if isinstance(text, bytes) else text.encode()).decode()


def secret(*values, **metadata):
    data = {f"key{number}": b64(value) for number, value in enumerate(values)}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s", **metadata}, "data": data}


def struck(text, *values):
    secrets = Secrets()
    secrets.note([secret(*values)])
    return secrets.struck_from(text)


def go_json(text):
    return json.dumps(text, ensure_ascii=False).translate({ord(each): f"\\u{ord(each):04x}" for each in "<>&"})


ESCAPES = {
    "JSON": json.dumps,
    "Go's JSON": go_json,
    "PHP's JSON": lambda text: json.dumps(text).replace("/", "\\/"),
    "percent": quote,
    "plus": quote_plus,
    "HTML": html.escape,
    "HTML by number": lambda text: html.escape(text).encode("ascii", "xmlcharrefreplace").decode(),
    "repr": repr,
    "ascii": ascii,
    "bytes": lambda text: repr(text.encode()),
    "shell": shlex.quote,
    "set -x": lambda text: "'" + text.replace("'", "'\\''") + "'",
    "printf %q": lambda text: "".join(
        f"\\{byte:03o}" if byte > 126 else chr(byte) if chr(byte).isalnum() else f"\\{chr(byte)}"
        for byte in text.encode()
    ),
    "YAML": lambda text: yaml.dump(text, default_style='"', width=10**6).strip(),
    "CSV": lambda text: text.replace('"', '""'),
}


@pytest.mark.parametrize("inner", ESCAPES)
def test_a_value_is_struck_when_escaped_once_or_twice(inner):
    once = ESCAPES[inner](AWKWARD)
    for text in (once, *(outer(f"said {once}") for outer in ESCAPES.values())):
        shown = struck(f"a\\tb %20 {text} &amp; c", AWKWARD)
        assert shown.startswith("a\\tb %20 ") and shown.endswith(" &amp; c") and shown.count(HIDDEN) == 1, text
        assert "Zq7" not in shown and "Xw9" not in shown, text


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.text(st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from("\\\"'%&+ \n;#x0u"), max_size=80),
    st.lists(st.sampled_from([json.dumps, go_json, quote, quote_plus, html.escape, repr, shlex.quote]), max_size=3),
)
def test_any_value_is_struck_under_any_three_escapes(middle, escapes):
    text = value = f"Zq7{middle}Xw9"
    for escape in escapes:
        text = escape(text)
    shown = struck(text, value)
    assert "Zq7" not in shown and "Xw9" not in shown


@pytest.mark.parametrize("user", ["", "a:", "ab:", "abc:"])
@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
@pytest.mark.parametrize("value", ["1234", AWKWARD * 3, bytes(range(200, 256))], ids=["short", "long", "binary"])
def test_base64_is_struck_at_any_alignment(user, encode, value):
    encoded = b64(user.encode() + (value if isinstance(value, bytes) else value.encode()), encode).strip()
    for text in (encoded, quote(encoded, safe=""), f"/v1/{encoded}", b64(encoded)):
        assert struck(f"Basic {text}, sent", value) == f"Basic {HIDDEN}, sent"


@pytest.mark.parametrize(
    ("value", "part"),
    [
        (json.dumps({"auths": {"registry.test": {"username": "robot", "password": PASSWORD}}}), PASSWORD),
        (json.dumps({"auths": {"registry.test": {"auth": b64(f"robot:{PASSWORD}")}}}), PASSWORD),
        (json.dumps({"config": json.dumps({"apiKey": PASSWORD})}), PASSWORD),
        (f"postgres://robot:{quote(PASSWORD, safe='')}@registry.test:5432/db", PASSWORD),
        ("redis://:hunter2@registry.test", "hunter2"),
        ("robot:hunter2@tcp(registry.test:5432)/db", "hunter2"),
        ("https://registry.test/?user=robot&access_token=hunter2&a=b", "hunter2"),
        ("https://registry.test/services/T01/B02/a1b2c3d4e5f6g7h8i9j0k1", "a1b2c3d4e5f6g7h8i9j0k1"),
        ("Server=registry.test;User Id=robot;Password=hunter2;Port=5432", "hunter2"),
        ("host=registry.test password=hunter2 user=robot", "hunter2"),
        ("USER=robot\r\nexport DB_PASS=hunter2\r\nPORT=5432\r\n", "hunter2"),
        ("[default]\naws_secret_access_key = hun/ter+2\n", "hun/ter+2"),
        ("db:\n  user: robot\n  password: correct horse; battery # why\n", "correct horse; battery"),
        (yaml.dump({"users": [{"client_secret": f"'{PASSWORD}"}]}), f"'{PASSWORD}"),
        ("[OUTPUT]\n    HTTP_User robot\n    HTTP_Passwd hunter2\n", "hunter2"),
        ("<user>robot</user><password>hunter2</password>", "hunter2"),
        ("headers:\n  Authorization: Bearer hunter2\n", "hunter2"),
        ("robot:hunter2", "hunter2"),
        ("registry.test:5432:db:robot:hunter2\n", "hunter2"),
    ],
)
def test_a_password_within_a_value_is_struck_and_the_rest_still_names_the_cause(value, part):
    message = "robot cannot log in at registry.test, port 5432, with {} (denied)"
    assert struck(message.format(part), value) == message.format(HIDDEN)


def test_settings_that_only_speak_of_a_password_are_left():
    value = "token_file: /run/token\nsecretName: agent\nauth: true\nhost: db:5432\n"
    assert struck("agent cannot read /run/token: true", value) == "agent cannot read /run/token: true"


def test_a_long_value_is_struck_where_it_was_cut_short():
    value = ".".join(map(str, range(1000, 1200)))
    for start in range(40):
        assert struck(f"<{value[start : start + 70]}>", value) == f"<{HIDDEN}>"


@pytest.mark.parametrize("value", ["a" * 2**19, "token=a&" * 2**16, "\\" * 2**16], ids=["letters", "keys", "escapes"])
def test_a_huge_repetitive_value_is_struck(value):
    assert struck(f"<{value[:20000]}>", value) == f"<{HIDDEN}>"


def test_a_secret_that_is_noted_later_counts_for_a_text_that_was_seen_before():
    secrets = Secrets()
    secrets.note([secret("first")])
    assert secrets.struck_from("first second") == f"{HIDDEN} second"
    secrets.note([secret("second")])
    assert secrets.struck_from("first second") == f"{HIDDEN} {HIDDEN}"


def test_the_diff_shows_which_annotations_of_a_secret_changed_but_not_to_what():
    before, after = (secret("same", annotations={"kapp.k14s.io/original": copy, "team": "a"}) for copy in "xy")
    (entry,) = diff.of_objects([(before, after)])
    assert [yaml.safe_load(entry[side])["metadata"]["annotations"] for side in ("before", "after")] == [
        {"kapp.k14s.io/original": HIDDEN, "team": HIDDEN},
        {"kapp.k14s.io/original": f"{HIDDEN} (changed)", "team": HIDDEN},
    ]


@pytest.mark.parametrize("fails", [False, True])
def test_every_way_out_is_redacted_and_identifiers_stay(fails):
    said = []
    output = TaskOutput(said.append, said.append)

    def result(word):
        return {"daemonsets": [{"name": "agent", "reasons": [word], "nodes": [{"log": word, "new": {"key": word}}]}]}

    def work():
        output.warn("early agent")
        output.secrets.note([secret("agent")])
        output.progress("at agent")
        if fails:
            raise UpkeepError("bad agent", **result("agent"))
        return result("agent")

    if fails:
        with pytest.raises(UpkeepError) as raised:
            output.result_of(work)
        assert (str(raised.value), raised.value.fields) == (f"bad {HIDDEN}", result(HIDDEN))
    else:
        assert output.result_of(work) == result(HIDDEN)
    assert said == [f"at {HIDDEN}", f"early {HIDDEN}"]


def test_a_value_that_another_object_repeats_is_struck_from_the_diff_which_is_never_cut():
    value = " ".join(f"word{number}" for number in range(30))
    config = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "c"},
        "data": {"a": f"{value} {'x' * 2000}"},
    }
    output = TaskOutput(print)
    output.secrets.note([secret(value)])
    (entry,) = output.result_of(lambda: {"diff": diff.of_objects([(None, config)])})["diff"]
    assert f"a: {HIDDEN} {'x' * 2000}\n" in entry["after"]
