"""Pod files as people save them. A real controller manager must exit on REJECTED, and start on ACCEPTED and ODD."""

import codecs
import json

import yaml

from . import POD

JSON = json.dumps(yaml.safe_load(POD))
SCRIPT = POD + "    args:\n    - |\n"


def saved(text, encoding, mark=b""):
    """The file as the recycler holds one: bytes that are not UTF-8 stand as surrogates."""
    return (mark + text.encode(encoding)).decode(errors="surrogateescape")


def json_with(field):
    return JSON.replace('"restartPolicy"', f'{field}, "restartPolicy"')


# Each with what we say of it.
REJECTED = {
    "empty": ("", "it is empty"),
    "only a comment": ("# to do\n", "it is empty"),
    "bad YAML": ("spec: [", "not valid YAML"),
    "another kind": (POD.replace("kind: Pod", "kind: ConfigMap"), "not a Pod"),
    "another version": (POD.replace("apiVersion: v1", "apiVersion: v2"), "not a Pod"),
    "no volume": (POD.replace("[{name: vol}]", "[]"), "no volume"),
    "command as text": (POD.replace("[shred-all, /scrub]", "shred-all /scrub"), "command must be a list"),
    "quoted number": (POD + '  activeDeadlineSeconds: "60"\n', "activeDeadlineSeconds must be a whole number"),
    "bare yes": (POD + "    env: [{name: FORCE, value: yes}]\n", "env[0].value must be a string"),
    "bad quantity": (POD + "    resources: {limits: {memory: 64MB}}\n", "memory must be a quantity"),
    "too wide a number": (POD + "  priority: 3000000000\n", "priority must be a whole number of 32 bits"),
    "tab as indent": (POD.replace("  namespace", "\tnamespace"), "line 4, column 1: not valid YAML: a tab"),
    "tab as indent after a word": (POD.replace("  volumes", "\tvolumes"), "line 7, column 1: not valid YAML: a tab"),
    "tab after a dash": (POD.replace("- name", "-\tname"), "line 9, column 4: not valid YAML: a tab"),
    "tab on an empty line": (POD + "\t\n", "a tab"),
    "tab before a comment": (POD.replace("spec:", "\t# why\nspec:"), "a tab"),
    "tab that starts a script": (SCRIPT + "      \tls\n", "a tab"),
    "Latin-1": (saved(POD + "# caf\xe9\n", "latin-1"), "line 13: not UTF-8"),
    "UTF-16 without a mark": (saved(POD, "utf-16-le"), "U+0000"),
    "UTF-32": (saved(POD, "utf-32"), "U+0000"),
    "a mark before a later line": (POD.replace("spec:", "\ufeffspec:"), "no volume"),
    "a control character": (POD + "# \x1b[0m\n", "U+001B"),
    "an empty first document": ("---\n# header\n---\n" + POD, "first document is empty"),
    "the pod comes second": ("kind: Namespace\n---\n" + POD, "not a Pod"),
    "YAML 1.2": ("%YAML 1.2\n---\n" + POD, "only %YAML 1.1"),
    "a second spec": (POD + "spec: {restartPolicy: Never}\n", "no volume"),
    "YAML in braces": (JSON.replace('"kind"', "kind"), "strict JSON"),
    "JSON with a last comma": (JSON[:-1] + ",}", "strict JSON"),
    "JSON twice": (JSON + "\n" + JSON, "strict JSON"),
    "JSON with NaN": (json_with('"x": NaN'), "strict JSON"),
    "JSON with a fraction": (json_with('"priority": 1.0'), "priority must be a whole number"),
    "JSON with a bad first value": (json_with('"restartPolicy": 1'), "restartPolicy must be a string"),
    "a list of pods": (f"[{JSON}]", "not a Pod"),
    "an unknown alias": (POD + "  x: *nowhere\n", "undefined alias"),
    "an anchor in itself": (POD + "  x: &x [*x]\n", "nested"),
    "a merged word": (POD + "  <<: word\n", "<< takes mappings"),
    "a glob in brackets": (POD.replace("/scrub]", "/scrub/.??*]"), "not valid YAML"),
    "no space before a brace": (POD + "    resources: {limits:{cpu: 1}}\n", "not valid YAML"),
    "not rendered": (POD.replace("shred:1", "{{ image }}"), "not rendered"),
    "half a character": (POD + '  x: "\\ud83d\\ude00"\n', "no Unicode character"),
    "an escaped slash": (POD + '  x: "\\/"\n', "unknown escape"),
    "infinity": (POD + "  x: .inf\n", ".inf"),
    "a null key": (POD + "  ~: 1\n", "a key must be text"),
    "a wrong tag": (POD + "  x: !!int one\n", "does not fit its tag"),
    "an exponent as text": (POD + "    args: [1e3]\n", "args[0] must be a string"),
    "no such day": (POD.replace("metadata:", "metadata:\n  creationTimestamp: 2020-13-01T00:00:00Z"), "a time"),
    "Spec": (POD.replace("spec:", "Spec:"), "no volume"),
    "Kind": (POD.replace("kind: Pod", "Kind: Job"), "not a Pod"),
    "pod": (POD.replace("kind: Pod", "kind: pod"), "not a Pod"),
}
ACCEPTED = {
    "plain": POD,
    "as Windows saves it": "\ufeff" + POD.replace("\n", "\r\n"),
    "no kind": POD.replace("apiVersion: v1\nkind: Pod\n", ""),
    "unknown field": POD + "  colour: [blue]\n",
    "numbers as quantities": POD + "    resources: {limits: {cpu: 0.5, memory: 67108864}}\n",
    "wide user id": POD + "  securityContext: {runAsUser: 3000000000}\n",
    "tabs after colons and commas, and at line ends": POD.replace(": ", ":\t")
    .replace(", ", ",\t")
    .replace("\n", "\t\n"),
    "tabs before comments and colons": POD.replace("\n", "\t# why\n").replace("kind:", "kind\t:"),
    "tabs in words and scripts": SCRIPT.replace("|", "|\t# why") + "      a\tb\n      \tc\n    - d\te\n     \tf\n",
    "tabs as indent in brackets": POD.replace("[shred-all, ", "[\n\t'shred-all',\n\t"),
    "UTF-16": saved(POD.replace("\n", "\r\n"), "utf-16-le", codecs.BOM_UTF16_LE),
    "UTF-16, big end first": saved(JSON, "utf-16-be", codecs.BOM_UTF16_BE),
    "carriage returns alone": POD.replace("\n", "\r"),
    "markers around it": "%YAML 1.1\n---\n" + POD + "...\n---\n",
    "keys twice": "kind: Job\nmetadata: 1\n" + POD + "  restartPolicy: Never\n",
    "JSON with tabs": json.dumps(yaml.safe_load(POD), indent="\t"),
    "JSON in Latin-1, with a second spec": saved(JSON[:-1] + ', "spec": {"x": "caf\xe9\\/"}}', "latin-1"),
    "braces after a comment": "# why\n" + JSON.replace('"kind"', "kind"),
    "anchors": "x: &a 1\ny: &a {restartPolicy: Never}\n" + POD.replace("restartPolicy: Never", "<<: *a"),
    "odd scalars": POD + '    args: [12:30, 2020-01-31, =, "\\\'", !own 1, !!str 1, C:, ~]\n  priority: 1e3\n',
    "KIND": POD.replace("kind: Pod", "KIND: Pod").replace("apiVersion: v1", "apiVersion:"),
}
# These start it too, and earn a warning or a refusal for another reason.
ODD = {
    "a broken second document": (POD + "---\nspec: [\n", "only the first"),
    "a first line that is indented": (POD.replace("\n", "\n ").join("  ") + "\nmore: 1\n", "only the first"),
    "RestartPolicy": (POD.replace("restartPolicy", "RestartPolicy"), "restartPolicy must be Never"),
}
