"""A user with few rights, and config at the edge of what the API takes."""

import base64
import random

import yaml

from support import paths
from support.rollout.case import assert_names
from support.rollout.objects import FIRST, MISSING_IMAGE, V1, V2, WORKERS, agent, manifest, on, only_on, settings, token


def test_the_documented_role_is_enough(case):
    rbac = "rbac.authorization.k8s.io"
    documents = yaml.safe_load_all((paths.ROOT / "examples/rbac/rollout.yaml").read_text())
    (role,) = (document for document in documents if document["kind"] == "Role")
    binding = manifest(f"{rbac}/v1", "RoleBinding", "tenant", subjects=[{"kind": "User", "name": case.namespace}])
    case.create(role, binding | {"roleRef": {"apiGroup": rbac, "kind": "Role", "name": "upkeep-rollout"}})
    case.defaults["impersonate_user"] = case.namespace

    assert_names(case.roll([settings(), token(), agent(secret="token")]).warnings, "nodes")
    release = [settings("two"), token("two"), agent(V2, secret="token")]
    assert case.check(release)["changed"]
    case.roll(release, batches=[1], prepull=True)
    assert (case.images(), case.modes()) == (on(WORKERS, V2), on(WORKERS, "two"))
    assert case.info(impersonate_user=case.namespace)["daemonsets"][0]["current"] == list(WORKERS)

    failed = case.fail([settings("crash"), token("two"), agent(V2, secret="token")], batches=[1], soak=15)
    assert_names(failed["msg"], "fatal: cannot use this mode")
    assert (failed["rolled_back"], case.modes()) == (True, on(WORKERS, "two"))

    case.roll(release, state="absent")
    assert (case.all_pods(), case.list("Secret"), case.locks()) == ([], [], [])


def test_the_journal_holds_a_config_map_of_almost_a_mebibyte(case):
    def large(seed):
        noise = random.Random(seed).randbytes(1_040_000)  # it does not compress
        return manifest("v1", "ConfigMap", "large", binaryData={"table": base64.b64encode(noise).decode()})

    mounted = {
        "volumes": [{"name": "large", "configMap": {"name": "large"}}],
        "container": {"volumeMounts": [{"name": "large", "mountPath": "/large"}]},
    }
    case.install(settings(), large(1), only_on(FIRST, **mounted))
    result = case.fail([settings(), large(2), only_on(FIRST, MISSING_IMAGE, **mounted)])
    assert (result["rolled_back"], case.images()) == (True, {FIRST: V1})
    restored = case.get("ConfigMap", "large")["binaryData"] == large(1)["binaryData"]
    assert restored
    assert len(result["msg"]) < 10_000


def test_an_immutable_config_map_is_refused_before_any_write(case):
    case.create(settings() | {"immutable": True}, agent(nodeSelector={"no": "node"}))
    message = case.refuse([token(), settings("two") | {"immutable": True}, agent(V2)])
    assert_names(message, "settings", "immutable")
