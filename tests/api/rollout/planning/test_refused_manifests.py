"""Repeated keys, immutable fields, Helm hooks and Templates that grow too large."""

import pytest

from support.rollout.case import assert_names
from support.rollout.direct import Direct
from support.rollout.objects import PLANTED, V1, V2, agent, manifest, settings, token, with_metadata, with_selector

RBAC = "rbac.authorization.k8s.io"
ENV_TWICE = [{"name": "LEVEL", "value": "info"}, {"name": "LEVEL", "value": "debug"}]
PORT_TWICE = [{"name": "web", "containerPort": 80}, {"name": "metrics", "containerPort": 80}]


@pytest.fixture
def direct(case):
    return Direct(case)


def idle(kind="DaemonSet", **fields):
    return {**agent(config=None, nodeSelector={"no": "node"}, **fields), "kind": kind}


def job(image=V1, name="migrate", **container):
    containers = [{"name": "a", "image": image, "args": ["an-argument"], **container}]
    spec = {"restartPolicy": "Never", "containers": containers, "nodeSelector": {"no": "node"}}
    return manifest("batch/v1", "Job", name, spec={"template": {"spec": spec}})


def hook(body, phases):
    return with_metadata(body, annotations={"helm.sh/hook": phases})


def test_a_key_listed_twice_is_named(direct, monkeypatch):
    """The server reports these as its own fault, which is otherwise worth some more tries."""
    transport = "ansible_collections.upkeep.cluster.plugins.module_utils._kube.transport"
    monkeypatch.setattr(f"{transport}._SERVER_ERROR_SECONDS", 0)
    aliases = [{"ip": "10.0.0.1", "hostnames": [name]} for name in "ab"]
    nightly = {"schedule": "@daily", "jobTemplate": {"spec": job(env=ENV_TWICE)["spec"]}}
    ports = [{"name": name, "port": 80} for name in "ab"]
    for body, facts in (
        (idle(container={"env": ENV_TWICE, "ports": PORT_TWICE}), ['env lists name="LEVEL" twice', "containerPort=80"]),
        (idle("Deployment", hostAliases=aliases, imagePullSecrets=[{"name": "x"}] * 2), ["hostAliases", "PullSecrets"]),
        (manifest("batch/v1", "CronJob", "nightly", spec=nightly), ["CronJob", "LEVEL"]),
        (manifest("v1", "Service", "web", spec={"ports": ports}), ["spec.ports lists port=80"]),
    ):
        message = direct.refuse(settings(), body)
        assert_names(message, *facts, "keep one")
        assert "typed patch" not in message
    assert direct.get(settings()) is None


def test_an_object_that_has_a_key_twice_takes_the_corrected_manifest(direct):
    direct.create("kubectl-create", idle(container={"env": ENV_TWICE, "ports": PORT_TWICE}))
    corrected = idle(container={"env": ENV_TWICE[1:], "ports": PORT_TWICE[:1]})
    direct.roll(corrected)
    (container,) = direct.case.spec()["template"]["spec"]["containers"]
    assert (container["env"], [port["name"] for port in container["ports"]]) == (ENV_TWICE[1:], ["web"])
    assert not direct.roll(corrected)["changed"]


def test_without_server_side_apply_both_entries_are_kept(legacy_case):
    direct = Direct(legacy_case)
    for image in (V1, V2):
        release = idle(image=image, hostNetwork=False, container={"env": ENV_TWICE, "ports": PORT_TWICE})
        direct.roll(release)
        (container,) = legacy_case.spec()["template"]["spec"]["containers"]
        assert (container["image"], container["env"], len(container["ports"])) == (image, ENV_TWICE, 2)
        assert not direct.roll(release)["changed"]


def immutable_changes(name):
    """An object, the same with another value, and what the message must hold."""

    def binding(role):
        return manifest(f"{RBAC}/v1", "RoleBinding", "a", roleRef={"apiGroup": RBAC, "kind": "Role", "name": role})

    def stateful(service):
        body = idle("StatefulSet")
        body["spec"].update(replicas=0, serviceName=service)
        return body

    def storage(**fields):
        return manifest("storage.k8s.io/v1", "StorageClass", name, provisioner="upkeep.test/none", **fields)

    def service(**spec):
        return manifest("v1", "Service", "a", spec={"ports": [{"port": 80}], **spec})

    def priority(value):
        return manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=value)

    yield job(), job(V2), [r"spec\.template is immutable", r"containers\[0\]\.image", "new name"]
    yield service(), service(clusterIP="None"), [r"spec\.clusterIP", "delete the Service"]
    yield binding("one"), binding("new-value"), [r"roleRef\.name", "delete"]
    yield stateful("one"), stateful("new-value"), [r"spec\.serviceName", "cascade=orphan"]
    yield storage(), storage(parameters={"a": "new-value"}), ["parameters is immutable"]
    yield priority(1), priority(2), ["value is immutable"]
    yield idle("Deployment"), with_selector(idle("Deployment"), app="new-value"), [r"spec\.selector is immutable"]
    yield token(), token() | {"type": "upkeep.test/new-value"}, ["type is immutable"]


def test_an_immutable_field_is_named_and_no_value_is(either_case, subtests):
    direct = Direct(either_case)
    for old, new, facts in immutable_changes(either_case.namespace):
        with subtests.test(old["kind"]):
            direct.roll(old)
            message = direct.refuse(new)
            assert_names(message, old["kind"], "Keep the old value", *facts)
            assert not [value for value in ("an-argument", V2, "new-value", "{") if value in message]


def test_a_template_that_grows_past_the_limit_writes_nothing(case):
    objects = [settings(name=f"copy-{number}") for number in range(40)]
    fields = {"parameters": [{"name": "A", "value": "x" * 2**10}], "labels": {"a": "${A}" * 2**10}, "objects": objects}
    assert_names(case.refuse(manifest("template.openshift.io/v1", "Template", "big", **fields)), "too large", "32 MiB")


def test_hooks_for_deletion_rollback_and_tests_are_never_applied(case, direct):
    nameless = {**job(), "metadata": {"generateName": "smoke-"}}
    release = [
        settings(),
        hook(settings("for the hook"), "post-delete"),
        hook(job(name="uninstall"), "pre-delete"),
        hook(job(name="undo"), "Pre-Rollback, post-rollback"),
        hook(nameless, "test"),
        hook(token(), f"test,{PLANTED}"),
        hook(job(name="migrate"), "pre-upgrade,pre-rollback"),
    ]
    assert_names(case.roll(release).warnings, "hooks", r"Job uninstall \(pre-delete\)", "undo", "smoke-", "token")
    assert (case.names("Job"), case.mode(), case.get("Secret", "token")) == (["migrate"], "one", None)

    direct.apply("upkeep.cluster", release[2])  # as version 0.1.0 did
    direct.create("helm", release[3])
    direct.roll(*release, state="absent")
    assert (case.names("Job"), case.get("ConfigMap", "settings")) == (["undo"], None)


def test_a_task_of_nothing_but_hooks_selects_no_daemonset(case, direct):
    direct.create("someone", idle())
    with case.unchanged():
        for state in ("present", "restarted", "absent"):
            assert_names(direct.run(hook(job(), "pre-delete"), state=state)["warnings"], "hooks")
    assert case.names("Job") == []
