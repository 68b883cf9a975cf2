"""The loader agrees with the real kubectl and oc, which both run here without a server."""

import json
import os
import random
import subprocess

import pytest

from ansible_collections.upkeep.cluster.plugins.module_utils._manifest.load import load_manifests
from support import paths, tools

MANIFESTS = paths.SAMPLES / "manifests"
THING = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a, labels: {a: b}}\n"


def run(package, *command):
    environment = {**os.environ, "KUBECONFIG": os.devnull}
    program = tools.bin_dir(package) / command[0]
    return subprocess.check_output([program, *command[1:], "--local", "-o", "json"], env=environment, text=True)


def bodies(src=None, definition=None, parameters=None):
    return [document.body for document in load_manifests(src and str(src), definition, parameters)[0]]


def assert_read_as_by_kubectl(path, text):
    path.write_bytes(text.encode())
    printed = run(paths.OLD, "kubectl", "label", "--overwrite", "-f", path, "a=b")
    # Go prints large floats without a point.
    theirs = json.loads(printed, parse_int=lambda text: int(text) if abs(int(text)) < 2**63 else float(text))["spec"]
    (ours,) = bodies(path)
    for mine, expected in zip(ours["spec"], theirs, strict=True):
        assert json.dumps(mine, sort_keys=True) == json.dumps(expected, sort_keys=True)


AWKWARD = r"""
spec:
- [y, Y, n, yes, yEs, on, ON, off, True, tRue, ~, Null, nUll, =, <<, 12:30, 1:30:00, "on", '0644']
- [0644, 0o644, 0O17, 0x1F, -0x1f, 0b101, -0b101, 089, 00, -0, 1_000, _1, 1_, 0x_1, 9223372036854775807]
- [1e3, 1E+3, 1e-3, 1.0, 1.10, .5, 5., +.5, ._5, .5_0, 1e21, 1e400, 123456789012345678901234567890]
- [2001-01-01, 2001-01-01T10:00:00Z, 2001-1-1 10:00:00, !!timestamp 2001-01-01]
- [!!str 1, !!int '1', !!float 1, !!bool 'yes', !!binary aGk=, ! 1, !!set {}]
- {1: a, 1.5: b, on: c, 1e3: d, 0644: e, 2001-01-01: f, 1.23456789012: h, 1e6: j, 0.00001: l, 1e40: m, =: o}
- [&x {a: 1, b: {c: 2}}, {<<: *x, a: 2}, {a: 2, <<: *x}, {<<: [{a: 3}, *x]}, {"<<": *x}, {a: 1, a: 2}]
- "Grüße 世界 🚀 \u00e9 \x41 \N {{ a }}"
- plain
  and folded # comment
- >
  folded

  text
- |+
  kept

- |
  no final newline"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_awkward_yaml(tmp_path, newline):
    assert_read_as_by_kubectl(tmp_path / "a.yaml", (THING + AWKWARD).replace("\n", newline))


def test_text_that_may_be_a_number(tmp_path):
    chance = random.Random(1)
    words = sorted({"".join(chance.choices("0001789_.+-eExXoOb", k=chance.randint(2, 5))) for _ in range(20_000)})
    lines = "".join(f"- '{word}': {word}\n" for word in words)
    assert_read_as_by_kubectl(tmp_path / "a.yaml", f"{THING}spec:\n{lines}")


TEMPLATE = """
apiVersion: template.openshift.io/v1
kind: Template
metadata: {name: a}
labels: {app: "${NAME}", "${NAME}": "${{NUMBER}}"}
parameters:
- {name: NAME, required: true}
- {name: NUMBER, value: "3"}
- {name: MAP, value: '{"a": [1, 1.5, true, "${NAME}"]}'}
- {name: BLANK}
- {name: NESTED, value: "${NAME}"}
- {name: PASSWORD, generate: expression, from: "[a-z]{8}"}
- {name: NO_PASSWORD, generate: expression, from: "[a-z]{8}"}
objects:
- apiVersion: example.com/v1
  kind: Thing
  metadata: {name: "${NAME}", namespace: "x-${NAME}", labels: {app: old, own: kept}}
  spec:
    text: ["${NUMBER}", "${NAME}${NAME}", "${HOME}", "$NAME", "$${NAME}", "${BLANK}", "${NESTED}", "${MAP}"]
    json: ["${{NUMBER}}", "${{MAP}}", "${{NAME}}", "${{BLANK}}", "${{HOME}}", "x${{NUMBER}}"]
    secret: ["${PASSWORD}", "${NO_PASSWORD}"]
    keys: {"${NAME}": a}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: fixed}}
"""
OPENSHIFT_KINDS = """
    DeploymentConfig ClusterRole ClusterRoleBinding Role RoleBinding RoleBindingRestriction Build BuildConfig Image
    ImageStream ImageStreamImport ImageStreamMapping ImageStreamTag ClusterNetwork EgressNetworkPolicy HostSubnet
    NetNamespace OAuthAccessToken OAuthAuthorizeToken OAuthClient OAuthClientAuthorization Project ProjectRequest
    ClusterResourceQuota Route SecurityContextConstraints Group Identity User UserIdentityMapping
"""


def assert_processed_as_by_oc(path, parameters):
    options = [f"--param={name}={value}" for name, value in parameters.items()]
    assert bodies(path, parameters=parameters) == bodies(definition=run("oc", "oc", "process", "-f", path, *options))


def test_a_template(tmp_path):
    legacy = "".join(f"- {{apiVersion: v1, kind: {kind}, metadata: {{name: a}}}}\n" for kind in OPENSHIFT_KINDS.split())
    (tmp_path / "a.yaml").write_text(TEMPLATE + legacy)
    assert_processed_as_by_oc(tmp_path / "a.yaml", {"NAME": "web", "PASSWORD": 'a"\\1$é', "NO_PASSWORD": ""})


@pytest.mark.skipif(not MANIFESTS.is_dir(), reason="the public samples are not beside this checkout")
@pytest.mark.parametrize("version", ["3.9-before-fix", "3.9", "3.11"])
def test_the_brokers_templates(version):
    parameters = {"IMAGE": "broker:2", "NODE_SELECTOR": '{"region": "infra"}', "API_SERVER_CONFIG": "a: b\nc: d\n"}
    assert_processed_as_by_oc(MANIFESTS / f"tsb-apiserver-template-{version}.yaml", parameters)
